/* The cache keys. The stored checksum may be zero or stale, so the container's bytes are hashed afresh. */
#include "api/api.h"
#include "base/text.h"
#include "dxbc/checksum.h"

struct request {
    const dxl_bytes *inputs;
    size_t count;
    bool linked;
    dxl_target target;
    const dxl_options *options;
    uint8_t *key;
};

static void add_word(struct text *text, uint32_t word)
{
    store_u32(text_reserve(text, 4), word);
    text->chars.count += 4;
}

static void add_string(struct text *text, const char *string)
{
    text_bytes(text, string, strlen(string) + 1);
}

static void add_container(struct text *text, dxl_bytes input)
{
    struct dxbc_container container;
    dxbc_container_read(text->work, input.data, input.data ? input.size : 0, &container);
    uint8_t checksum[DXBC_CHECKSUM_SIZE];
    dxbc_checksum(container.data, container.size, DXBC_CHECKSUM_RETAIL, checksum);
    text_bytes(text, (const char *)checksum, sizeof checksum);
}

static void hash(struct work *work, void *argument)
{
    const struct request *request = argument;
    const dxl_options *options = request->options;
    api_require(work, request->key, "the place for the key");
    api_require(work, request->count ? request->inputs : NULL, "the list of containers");
    work->limits = options_limits(options);
    struct text text = text_new(work, 256);
    add_word(&text, request->linked ? (uint32_t)request->count : 0);
    for (size_t i = 0; i < request->count; i++)
        add_container(&text, request->inputs[i]);
    add_string(&text, dxl_version());
    add_string(&text, api_source_id);
    add_word(&text, request->target);
#define X(name, member, ...) add_word(&text, options->member);
    OPTIONS_NUMBERS(X)
#undef X
    add_word(&text, options->slot_callback != NULL);
    for (const struct setting *setting = options->settings;
         setting && setting < options->settings + options->setting_count; setting++) {
        add_word(&text, setting->kind);
        for (size_t i = 0; i < COUNT_OF(setting->key); i++)
            add_word(&text, setting->key[i]);
        add_word(&text, setting->value);
        add_string(&text, setting->name);
        add_string(&text, setting->text);
    }
    dxbc_checksum(text.chars.items, text.chars.count, DXBC_CHECKSUM_RETAIL, request->key);
}

dxl_status dxl_cache_key(dxl_context *ctx, const void *dxbc, size_t size, dxl_target target, const dxl_options *options,
                         uint8_t key[DXL_CACHE_KEY_SIZE])
{
    return api_call(ctx, hash,
                    &(struct request){&(dxl_bytes){dxbc, size}, 1, false, target, api_options(options), key});
}

dxl_status dxl_link_cache_key(dxl_context *ctx, const dxl_bytes *containers, size_t count, dxl_target target,
                              const dxl_options *options, uint8_t key[DXL_CACHE_KEY_SIZE])
{
    return api_call(ctx, hash, &(struct request){containers, count, true, target, api_options(options), key});
}
