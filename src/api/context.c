#include "config.h"

#include "api/api.h"

const char *dxl_version(void)
{
    return PACKAGE_VERSION;
}

dxl_context *dxl_context_new(const dxl_allocator *allocator)
{
    dxl_allocator chosen = allocator_or_default(allocator);
    dxl_context *ctx = chosen.allocate(chosen.user, sizeof *ctx);
    if (ctx)
        work_init(&ctx->work, &chosen);
    return ctx;
}

void dxl_context_free(dxl_context *ctx)
{
    if (!ctx)
        return;
    dxl_allocator allocator = ctx->work.arena.allocator;
    work_release(&ctx->work);
    allocator.release(allocator.user, ctx);
}

const char *dxl_context_error(const dxl_context *ctx)
{
    return ctx ? ctx->work.error : "there is no context";
}

const dxl_note *dxl_context_note(const dxl_context *ctx, size_t index)
{
    return ctx && index < ctx->work.notes.count ? &ctx->work.notes.items[index].note : NULL;
}

dxl_status api_call(dxl_context *ctx, void (*step)(struct work *work, void *argument), void *argument)
{
    if (!ctx)
        return DXL_ERROR_ARGUMENT;
    work_reset(&ctx->work);
    return work_try(&ctx->work, step, argument);
}
