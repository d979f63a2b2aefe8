#include "archive/crew.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

#define STACK_SIZE ((size_t)2 << 20)

struct crew_loop {
    bool (*step)(struct worker *worker, void *argument);
    void *argument;
    struct crew_loop *outer, *next;
    unsigned workers;
    bool spent; /* no step is left to start */
};

struct crew {
    pthread_mutex_t lock; /* over the loops and `dismissed` */
    pthread_cond_t changed;
    struct crew_loop *loops; /* the newest first */
    atomic_uint idle;
    bool dismissed;
};

struct helper {
    pthread_t thread;
    struct worker worker;
};

/* The oldest loop with steps left, which is likely to have the largest. `within` may be NULL for any. */
static struct crew_loop *find_loop(const struct crew *crew, const struct crew_loop *within)
{
    struct crew_loop *found = NULL;
    for (struct crew_loop *loop = crew->loops; loop; loop = loop->next) {
        const struct crew_loop *outer = loop;
        while (outer && outer != within)
            outer = outer->outer;
        if (!loop->spent && outer == within)
            found = loop;
    }
    return found;
}

/* Works on a loop until it is spent, or waits for a change. The lock is held before and after. */
static void work_or_wait(struct worker *worker, const struct crew_loop *within)
{
    struct crew *crew = worker->crew;
    struct crew_loop *loop = find_loop(crew, within), *before = worker->loop;
    if (!loop) {
        crew->idle++;
        pthread_cond_wait(&crew->changed, &crew->lock);
        crew->idle--;
        return;
    }
    loop->workers++;
    worker->loop = loop;
    pthread_mutex_unlock(&crew->lock);
    while (loop->step(worker, loop->argument))
        continue;
    pthread_mutex_lock(&crew->lock);
    worker->loop = before;
    loop->spent = true;
    if (!--loop->workers)
        pthread_cond_broadcast(&crew->changed);
}

void crew_share(struct worker *worker, bool (*step)(struct worker *worker, void *argument), void *argument)
{
    struct crew *crew = worker->crew;
    pthread_mutex_lock(&crew->lock);
    struct crew_loop loop = {step, argument, .outer = worker->loop, .next = crew->loops};
    crew->loops = &loop;
    pthread_cond_broadcast(&crew->changed);
    while (!loop.spent || loop.workers)
        work_or_wait(worker, &loop);
    struct crew_loop **link = &crew->loops;
    while (*link != &loop)
        link = &(*link)->next;
    *link = loop.next;
    pthread_mutex_unlock(&crew->lock);
}

struct each {
    void (*item)(struct worker *worker, void *argument, size_t index);
    void *argument;
    size_t count;
    atomic_size_t next;
};

static bool step_each(struct worker *worker, void *argument)
{
    struct each *each = argument;
    size_t index = each->next++;
    if (index < each->count)
        each->item(worker, each->argument, index);
    return index < each->count;
}

void crew_each(struct worker *worker, size_t count, void (*item)(struct worker *worker, void *argument, size_t index),
               void *argument)
{
    if (count == 1)
        item(worker, argument, 0);
    else if (count)
        crew_share(worker, step_each, &(struct each){item, argument, count, 0});
}

bool crew_has_idle(const struct worker *worker)
{
    return worker->crew->idle;
}

static void *help(void *argument)
{
    struct worker *worker = argument;
    pthread_mutex_lock(&worker->crew->lock);
    while (!worker->crew->dismissed)
        work_or_wait(worker, NULL);
    pthread_mutex_unlock(&worker->crew->lock);
    return NULL;
}

void crew_run(unsigned threads, void (*task)(struct worker *worker, void *argument), void *argument)
{
    struct crew crew = {.lock = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER};
    struct helper *helpers = calloc(threads, sizeof *helpers);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_SIZE);
    unsigned started = 1;
    for (; helpers && started < threads; started++) {
        helpers[started].worker = (struct worker){&crew, .number = started};
        if (pthread_create(&helpers[started].thread, &attributes, help, &helpers[started].worker))
            break;
    }
    pthread_attr_destroy(&attributes);

    task(&(struct worker){.crew = &crew}, argument);

    pthread_mutex_lock(&crew.lock);
    crew.dismissed = true;
    pthread_cond_broadcast(&crew.changed);
    pthread_mutex_unlock(&crew.lock);
    while (--started)
        pthread_join(helpers[started].thread, NULL);
    free(helpers);
}
