/* Writing a run's UAVs to files. */
#include "cli/run/run.h"

static void guard(struct run *run, const char *path, unsigned *standard_outputs)
{
    if (!path)
        return;
    if (cli_same_file(run->path, path))
        run_refuse(run, path, "this is the shader itself: name another file to write");
    run->is_output_taken |= !strcmp(path, "-");
    if (!strcmp(path, "-") && ++*standard_outputs > 1)
        run_misuse(run, "only one result can go to standard output");
}

static void choose_picture(struct run *run)
{
    if (run->output)
        run_misuse(run, "--output is for pixel shaders: choose a UAV with --save SLOT=FILE.png");
    for (uint32_t i = 0; i < run->slots.count; i++) {
        const struct run_slot *slot = run->slots.items[i];
        if (slot->binding.register_class == DXL_CLASS_UAV && run_is_texture(slot)) {
            run->shown = slot;
            return;
        }
    }
    run_refuse(run, run->path, "the shader writes no texture for --png to show; --save writes a buffer");
}

void run_plan_saves(struct run *run)
{
    unsigned standard_outputs = run->json || run->trace;
    if (run->png && run->reflection->stage == DXL_STAGE_COMPUTE)
        choose_picture(run);
    guard(run, run->png, &standard_outputs);
    for (uint32_t i = 0; i < run->slots.count; i++) {
        guard(run, run->slots.items[i]->saved_raw, &standard_outputs);
        guard(run, run->slots.items[i]->saved_png, &standard_outputs);
    }
}

void run_save_slots(struct run *run)
{
    if (run->shown)
        run_write_png(run, run->png, &run->shown->contents, run->alpha);
    for (uint32_t i = 0; i < run->slots.count; i++) {
        const struct run_slot *slot = run->slots.items[i];
        if (slot->saved_png)
            run_write_png(run, slot->saved_png, &slot->contents, run->alpha);
        if (slot->saved_raw &&
            !cli_write_file(slot->saved_raw, (dxl_bytes){slot->contents.data, slot->contents.size}, true))
            run_refuse(run, NULL, NULL);
    }
}
