/* The plan of a pipeline whose stages run as compute: the buffers that the host makes, and what it dispatches. */
#ifndef PASS_STAGE_PLAN_H
#define PASS_STAGE_PLAN_H

#include "pass/stage/stage.h"

/* `constant`, plus each other member times that number of the draw. */
struct stage_amount {
    uint32_t constant;
    uint32_t vertices;   /* the count times the instances */
    uint32_t primitives; /* or patches, of all instances, if no strip were cut */
    uint32_t capacity;   /* STAGE_DRAW_CAPACITY */
};

struct stage_allocation {
    enum stage_buffer buffer;
    struct stage_amount words;
};

struct stage_dispatch {
    const char *name;           /* of the module. One that stands in for a stage has that stage's: "hull" */
    struct ir_program *program; /* a finished compute shader */
    struct stage_amount threads;
    enum stage_buffer
        indirect; /* 0; or a buffer that it only reads, and that has its arguments in place of `threads` */
    uint32_t indirect_word;
};

/* A list as the plan sees it, with the most that it holds. */
struct stage_supply {
    enum stage_buffer buffer;
    unsigned corners;
    uint32_t vertex_words;
    struct stage_amount primitives, vertices;
};

struct stage_plan {
    ARRAY_OF(struct stage_allocation) buffers;
    ARRAY_OF(struct stage_dispatch) dispatches;
    uint32_t step, overlap;   /* an instance has (count - overlap) / step primitives */
    struct stage_supply list; /* what the stages so far put out */
    struct ir_program *pass_through;
    bool layered, viewports; /* the pass-through shader reads that word of STAGE_SLICE */
};

static inline struct stage_amount stage_scaled(struct stage_amount amount, uint32_t factor)
{
    return (struct stage_amount){amount.constant * factor, amount.vertices * factor, amount.primitives * factor,
                                 amount.capacity * factor};
}

static inline struct stage_amount stage_sum(struct stage_amount a, struct stage_amount b)
{
    return (struct stage_amount){a.constant + b.constant, a.vertices + b.vertices, a.primitives + b.primitives,
                                 a.capacity + b.capacity};
}

static inline void stage_plan_dispatch(struct work *work, struct stage_plan *plan, const char *name,
                                       struct ir_program *program, struct stage_amount threads)
{
    *ARRAY_PUSH(work, plan->dispatches) = (struct stage_dispatch){name, program, .threads = threads};
}

/* Adds the buffer of a list. */
static inline void stage_plan_list(struct work *work, struct stage_plan *plan, const struct stage_supply *list)
{
    struct stage_amount words =
        stage_sum(stage_scaled(list->primitives, list->corners + 1), stage_scaled(list->vertices, list->vertex_words));
    words.constant += STAGE_HEADER_WORDS;
    *ARRAY_PUSH(work, plan->buffers) = (struct stage_allocation){list->buffer, words};
}

#endif
