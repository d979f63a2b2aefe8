#include "cli/batch/spool.h"
#include "cli/batch/folder.h"
#include "cli/batch/report.h"
#include "system/system.h"

#define MOST_HELD ((uint64_t)32 << 20)
#define BLOCK_SIZE ((size_t)128 << 10)

static void write_out(struct batch *batch, enum batch_spool_kind kind, dxl_bytes bytes)
{
    struct batch_spool *spool = &batch->spools[kind];
    if (spool->file.descriptor < 0)
        spool->file = batch_begin(batch, batch->options.threads + kind);
    batch_append(&spool->file, bytes);
    if (spool->file.error)
        batch_stop(batch, batch->options.folder, "cannot write it", strerror(spool->file.error));
    spool->written += bytes.size;
}

struct batch_spooled batch_spool(struct batch *batch, enum batch_spool_kind kind, dxl_bytes bytes)
{
    struct batch_spool *spool = &batch->spools[kind];
    if ((spool->total += bytes.size) <= MOST_HELD)
        return (struct batch_spooled){work_copy(&batch->work, bytes.data, bytes.size, 1), .size = bytes.size};
    if (bytes.size > BLOCK_SIZE - spool->waiting) {
        write_out(batch, kind, (dxl_bytes){spool->block, spool->waiting});
        spool->waiting = 0;
    }
    struct batch_spooled spooled = {NULL, spool->written + spool->waiting, bytes.size};
    if (bytes.size > BLOCK_SIZE) {
        write_out(batch, kind, bytes);
    } else if (bytes.size) {
        spool->block = spool->block ? spool->block : WORK_NEW(&batch->work, uint8_t, BLOCK_SIZE);
        memcpy(spool->block + spool->waiting, bytes.data, bytes.size);
        spool->waiting += bytes.size;
    }
    return spooled;
}

dxl_bytes batch_unspool(const struct batch *batch, enum batch_spool_kind kind, struct work *work,
                        const struct batch_spooled *spooled)
{
    if (spooled->held || !spooled->size)
        return (dxl_bytes){spooled->held, spooled->size};
    const struct batch_spool *spool = &batch->spools[kind];
    if (spooled->offset >= spool->written)
        return (dxl_bytes){spool->block + (spooled->offset - spool->written), spooled->size};
    uint8_t *data = WORK_NEW(work, uint8_t, spooled->size);
    ssize_t got = pread(spool->file.descriptor, data, spooled->size, (off_t)spooled->offset);
    if (got < 0 || (size_t)got != spooled->size)
        work_fail(work, DXL_ERROR_OUT_OF_MEMORY, "a temporary file cannot be read back: %s",
                  strerror(got < 0 ? errno : EIO));
    return (dxl_bytes){data, spooled->size};
}
