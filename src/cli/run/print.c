/* The results of a run, as lines or as JSON. Both are printed from one list. */
#include <jansson.h>
#include <math.h>
#include <stdlib.h>

#include "base/number.h"
#include "cli/run/run.h"

#define JSON_VERSION 1
#define MOST_NUMBERS 16384U /* of a UAV that is printed */
#define NO_ELEMENT SIZE_MAX

/* An element of an output, or a whole UAV. */
struct result {
    const char *name;
    const struct run_port *port; /* or NULL */
    const struct run_slot *slot;
    size_t element;
    dxl_scalar type;
    const uint32_t *words; /* NULL for a UAV that is saved, or too large */
    uint32_t count;
};
typedef ARRAY_OF(struct result) results;

static void list_element(struct run *run, results *list, size_t element, bool patch)
{
    for (uint32_t i = 0; i < run->ports.count; i++) {
        const struct run_port *port = &run->ports.items[i];
        const dxl_varying *varying = port->varying;
        uint32_t stream = patch ? 0 : DXL_FATE_STREAM(run->fates[element]);
        if (varying->output && varying->patch == patch && varying->stream == stream)
            *ARRAY_PUSH(run->work, *list) = (struct result){
                port->label, port, NULL, element, varying->type, port->elements[element], varying->width};
    }
}

static void list_slot(struct run *run, results *list, const struct run_slot *slot)
{
    struct result result = {slot->label, .slot = slot, .type = slot->binding.type};
    uint32_t count = run_number_count(&slot->contents);
    bool is_saved = slot->saved_raw || slot->saved_png;
    if (!is_saved && count > MOST_NUMBERS) {
        cli_message(run->path, "note: %s is too large to print; --save %s=FILE writes it", slot->label, slot->label);
    } else if (!is_saved) {
        uint32_t *words = WORK_NEW(run->work, uint32_t, count);
        for (uint32_t i = 0; i < count; i++)
            words[i] = run_number(&slot->contents, i);
        result.words = words;
        result.count = count;
    }
    *ARRAY_PUSH(run->work, *list) = result;
}

static results list_results(struct run *run)
{
    results list = {0};
    for (size_t element = 0; element < run->fate_count; element++) {
        if (run->fates[element] & DXL_FATE_WRITTEN)
            list_element(run, &list, element, false);
    }
    for (size_t item = 0; item < run->count && run->reflection->stage == DXL_STAGE_HULL; item++)
        list_element(run, &list, item, true);
    for (uint32_t i = 0; i < run->slots.count; i++) {
        const struct run_slot *slot = run->slots.items[i];
        if (slot->is_used && slot->binding.register_class == DXL_CLASS_UAV)
            list_slot(run, &list, slot);
    }
    return list;
}

static bool is_discarded(const struct run *run)
{
    return run->reflection->stage == DXL_STAGE_PIXEL && run->fate_count && !run->fates[0];
}

static bool is_emitted(const struct run *run)
{
    return run->reflection->stage == DXL_STAGE_GEOMETRY;
}

/* The name of a float that has no digits, or NULL. */
static const char *special_name(float value)
{
    if (isinf(value))
        return value < 0 ? "-inf" : "inf";
    return isnan(value) ? "nan" : NULL;
}

/* ---- Lines ---- */

void run_print_word(const struct run *run, struct text *text, uint32_t word, dxl_scalar type)
{
    text_char(text, ' ');
    if (run->hex)
        text_hex(text, word, 8);
    else if (type == DXL_SCALAR_BOOL)
        text_string(text, word ? "true" : "false");
    else if (type == DXL_SCALAR_I32)
        text_signed(text, (int32_t)word);
    else if (type == DXL_SCALAR_U32)
        text_unsigned(text, word);
    else if (special_name(bits_to_float(word)))
        text_string(text, special_name(bits_to_float(word)));
    else
        text_float(text, word);
}

static void print_result(const struct run *run, struct text *text, const struct result *result)
{
    if (result->words) {
        text_string(text, result->name);
        if (result->port && (result->port->count > 1 || is_emitted(run)))
            text_format(text, "[%zu]", result->element);
        text_string(text, " =");
        for (uint32_t i = 0; i < result->count; i++)
            run_print_word(run, text, result->words[i], result->type);
        text_char(text, '\n');
    }
    if (result->slot && result->slot->has_counter) {
        text_format(text, "%s.counter =", result->name);
        run_print_word(run, text, dxl_resource_counter(result->slot->resource), DXL_SCALAR_U32);
        text_char(text, '\n');
    }
}

static void print_lines(const struct run *run, struct text *text, const results *list)
{
    if (is_discarded(run))
        text_string(text, "discarded\n");
    size_t announced = NO_ELEMENT;
    for (uint32_t i = 0; i < list->count; i++) {
        const struct result *result = &list->items[i];
        if (result->port && is_emitted(run) && result->element != announced) {
            announced = result->element;
            if (run->fates[announced] & DXL_FATE_RESTART)
                text_format(text, "strip on stream %u\n", result->port->varying->stream);
        }
        print_result(run, text, result);
    }
}

/* ---- JSON. Jansson passes a failure to allocate on as NULL, which the last call reports ---- */

static json_t *json_value(uint32_t word, dxl_scalar type)
{
    if (type != DXL_SCALAR_F32)
        return json_integer(type == DXL_SCALAR_I32 ? (json_int_t)(int32_t)word : (json_int_t)word);
    const char *name = special_name(bits_to_float(word));
    return name ? json_string(name) : json_real(bits_to_float(word));
}

static json_t *json_result(const struct run *run, const struct result *result)
{
    static const char *const types[] = {"f32", "u32", "i32", "bool"};
    json_t *words = result->words ? json_array() : json_null();
    json_t *values = result->words ? json_array() : json_null();
    int failed = 0;
    for (uint32_t i = 0; i < result->count; i++) {
        failed |= json_array_append_new(words, json_sprintf("%08x", result->words[i]));
        failed |= json_array_append_new(values, json_value(result->words[i], result->type));
    }
    json_t *object = json_pack("{ss ss}", "name", result->name, "type", types[result->type]);
    if (result->port) {
        const dxl_varying *varying = result->port->varying;
        failed |= json_object_set_new(object, "element", json_integer((json_int_t)result->element));
        failed |= json_object_set_new(object, "patch", json_boolean(varying->patch));
    }
    if (result->port && is_emitted(run)) {
        failed |= json_object_set_new(object, "stream", json_integer(result->port->varying->stream));
        failed |= json_object_set_new(object, "restart", json_boolean(run->fates[result->element] & DXL_FATE_RESTART));
    }
    if (result->slot && result->slot->has_counter)
        failed |= json_object_set_new(object, "counter", json_integer(dxl_resource_counter(result->slot->resource)));
    failed |= json_object_set_new(object, "values", values);
    failed |= json_object_set_new(object, "words", words);
    if (failed)
        json_decref(object);
    return failed ? NULL : object;
}

static void print_json(struct run *run, const results *list)
{
    json_t *outputs = json_array();
    json_t *resources = json_array();
    int failed = 0;
    for (uint32_t i = 0; i < list->count; i++)
        failed |= json_array_append_new(list->items[i].port ? outputs : resources, json_result(run, &list->items[i]));
    json_t *document =
        json_pack("{si ss sb so so}", "version", JSON_VERSION, "stage", cli_stage_names[run->reflection->stage],
                  "discarded", is_discarded(run), "outputs", outputs, "resources", resources);
    char *text = failed ? NULL : json_dumps(document, JSON_INDENT(2) | JSON_REAL_PRECISION(9));
    json_decref(document);
    if (!text)
        run_refuse(run, NULL, "out of memory");
    size_t size = strlen(text);
    text[size] = '\n';
    bool written = cli_write_file("-", (dxl_bytes){text, size + 1}, false);
    free(text);
    if (!written)
        run_refuse(run, NULL, NULL);
}

void run_print(struct run *run)
{
    if (run->is_output_taken || (run->png && !run->json && !run->hex))
        return;
    results list = list_results(run);
    if (run->json) {
        print_json(run, &list);
        return;
    }
    struct text text = text_new(run->work, 0);
    print_lines(run, &text, &list);
    if (!cli_write_file("-", text_finish(&text), false))
        run_refuse(run, NULL, NULL);
    if (!list.count && !run->png && !is_discarded(run))
        cli_message(run->path, "note: the shader %s", is_emitted(run) ? "emitted no vertex" : "has no output");
}
