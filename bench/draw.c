/* The executor's side of execute.mjs: draws a pixel shader on one thread, through the public API.
 *
 * Usage: draw SHADER TEXELS SIDE RUNS PICTURE. The target, and the texture with all its mips, are R8G8B8A8_UNORM and
 * SIDE by SIDE. It prints the milliseconds from the container to the first pixel, then those of the quickest picture.
 */
#include <stdio.h>
#include <stdlib.h>

#include "base/directx.h"
#include "dxbclift-exec.h"
#include "measure.h"

static void check(const dxl_context *ctx, dxl_status status)
{
    if (status != DXL_OK)
        measure_fail("the executor", dxl_context_error(ctx));
}

static void write_picture(const char *path, const void *pixels, size_t size)
{
    FILE *file = fopen(path, "wb");
    if (!file || fwrite(pixels, 1, size, file) != size || fclose(file))
        measure_fail(path, "cannot write it");
}

int main(int argc, char **argv)
{
    if (argc != 6)
        measure_fail("usage", "draw SHADER TEXELS SIDE RUNS PICTURE");
    dxl_bytes container = measure_read_file(argv[1]);
    dxl_bytes texels = measure_read_file(argv[2]);
    uint32_t side = max_u32((uint32_t)strtoul(argv[3], NULL, 10), 1);
    size_t runs = max_u32((uint32_t)strtoul(argv[4], NULL, 10), 1);
    size_t size = (size_t)side * side * 4;
    void *pixels = measure_alloc(size, 1);
    double *times = measure_alloc(runs, sizeof *times);
    const uint32_t format = DXGI_FORMAT_R8G8B8A8_UNORM;
    const float origin[4] = {0}, across[4] = {1 / (float)side}, down[4] = {0, 1 / (float)side};

    double start = measure_now();
    dxl_context *ctx = dxl_context_new(NULL);
    dxl_shader *shader;
    dxl_executor *executor;
    dxl_resource *texture, *target;
    dxl_sampler *sampler;
    check(ctx, dxl_lift(ctx, container.data, container.size, NULL, &shader));
    check(ctx, dxl_executor_new(ctx, shader, &executor));
    check(ctx, dxl_texture_new(ctx, format, side, side, 1, 1, highest_bit(side) + 1, 1, (void *)texels.data,
                               texels.size, &texture));
    check(ctx, dxl_texture_new(ctx, format, side, side, 1, 1, 1, 1, pixels, size, &target));
    check(ctx, dxl_sampler_new(ctx, &sampler));
    check(ctx, dxl_sampler_set_address(sampler, DXL_ADDRESS_WRAP, DXL_ADDRESS_WRAP, DXL_ADDRESS_WRAP));
    check(ctx, dxl_executor_bind(ctx, executor, DXL_CLASS_SRV, 0, 0, 1, texture));
    check(ctx, dxl_executor_bind_sampler(ctx, executor, 0, 0, 1, sampler));
    check(ctx, dxl_executor_set_plane(ctx, executor, "TEXCOORD", 0, origin, across, down));
    check(ctx, dxl_executor_set_target(ctx, executor, "SV_Target", 0, target));
    check(ctx, dxl_executor_draw(ctx, executor, 0, 0, 1, 1));
    double first_pixel = measure_now() - start;

    for (size_t run = 0; run < runs; run++) {
        start = measure_now();
        check(ctx, dxl_executor_draw(ctx, executor, 0, 0, side, side));
        times[run] = measure_now() - start;
    }
    write_picture(argv[5], pixels, size);
    printf("%f %f\n", first_pixel / 1e6, measure_percentile(times, runs, 0) / 1e6);

    dxl_executor_free(executor);
    dxl_sampler_free(sampler);
    dxl_resource_free(target);
    dxl_resource_free(texture);
    dxl_shader_free(shader);
    dxl_context_free(ctx);
    free(times);
    free(pixels);
    free((void *)texels.data);
    free((void *)container.data);
    return 0;
}
