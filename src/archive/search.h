/* The search of one run of bytes, and the formats that it knows. */
#ifndef ARCHIVE_SEARCH_H
#define ARCHIVE_SEARCH_H

#include "archive/crew.h"
#include "archive/sieve.h"
#include "archive/unpack.h"

/* One thread's view of a place. */
struct search {
    struct worker *worker;
    const struct sieve *sieve;
    const struct finder_place *place;
    struct reader *reader;
    struct haul *haul; /* shaders that wait to be shared out */
    unsigned debris;   /* the SEARCH_DEBRIS_ bits */
    bool starts_with_zip;
};

/* "DXBC" survives LZ4 and Oodle, so a tag that starts no container hints at them. */
enum { SEARCH_DEBRIS_TAG = 1, SEARCH_DEBRIS_HEADER = 2 };

#define SEARCH_REST UINT64_MAX

/* Looks at the bytes at `offset`. Returns the offset after all that it dealt with, which may be SEARCH_REST, or 0 if
 * the bytes are not of its format or are to be scanned as well. */
typedef uint64_t search_opener(struct search *search, uint64_t offset);

/* ---- search.c ---- */

/* Searches all of the reader, and reports its failure. */
void search_all(struct search *search);

/* Searches what was unpacked from the search's place. The caller deals with a failure of `reader`. */
void search_inside(const struct search *search, const struct finder_place *place, struct reader *reader);

/* The same, and reports a failure. */
void search_entry(const struct search *search, const char *format, const char *name, uint64_t offset,
                  struct reader *reader);

/* Unpacks one block of the search's reader, and searches it as an entry. */
void search_packed(const struct search *search, const char *format, const struct packed *packed);

/* Tries the markers from `offset` up to `end`, and returns where to go on. */
uint64_t search_range(struct search *search, uint64_t offset, uint64_t end);

void search_report(const struct search *search, uint64_t offset, enum finder_problem problem, const char *cause);

/* Reports that the archive at `offset` cannot be opened. Returns 0, so that it is scanned for what lies in the open. */
uint64_t search_refuse(const struct search *search, uint64_t offset, const char *cause);

/* ---- formats.c ---- */

#define FORMATS_LONGEST_MARKER 16

void formats_make_sieve(struct sieve *sieve);
search_opener formats_open_start, formats_open_marker;

/* ---- One file for each format ---- */

search_opener container_open, container_open_direct3d9, container_open_constant_table;
void container_share_haul(struct search *search);

search_opener compressed_open_zlib, compressed_open_gzip, compressed_open_xz, compressed_open_zstd;
search_opener entries_open_zip, entries_open_zip_end, entries_open_tar, entries_open_7z;
search_opener unity_open_bundle, unity_open_web, unity_open_serialized;
search_opener unreal_open_archive, unreal_open_pak_end;
search_opener dcx_open, renderdoc_open, xnb_open;
search_opener text_open, digits_open_hex, digits_open_nibbles;

/* Looks for Unreal's inline LZ4 records, which have no marker, and returns whether there were any. */
bool unreal_sweep(struct search *search);

#endif
