/* The threads that help a thread with its parallel loops.
 *
 * They aren't OpenMP's, whose runtimes end the process if a thread can't start, hang in the child
 * of a fork, and would share their threads with the host's own parallel regions. */
#include "base/threads.h"

#include <limits.h>
#include <linux/futex.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/clock.h"

/* A number whose change can be waited for. */
typedef struct watched {
    atomic_int value, sleepers;
} watched;

typedef struct member {
    struct team *team;
    struct member *next;
    pthread_t thread;
    int number; /* from 1 */
} member;

/* Members may enter a loop until the caller has run out of work, so it never waits for one that has
 * no CPU to start on. */
enum { OPEN = 1, ENTRANT = 2 };

typedef struct team {
    _Alignas(CACHE_LINE) watched loops; /* counts them */
    watched wanted;                     /* members of the latest loop; -1 ends them all */
    team_work *work;
    void *context;
    _Alignas(CACHE_LINE) watched gate; /* OPEN, plus ENTRANT for each member inside */

    _Alignas(CACHE_LINE) member *members;
    int size;
    double next_try; /* after a thread couldn't start */
    cpu_set_t cpus;
} team;

static _Thread_local struct {
    team *team; /* it outlives every handle, so its memory isn't the host allocator's */
    bool asked, working;
} caller;

static pthread_key_t ends_team;
static bool can_end_teams;

static void wake(watched *word) {
    if (word->sleepers > 0)
        (void)syscall(SYS_futex, &word->value, FUTEX_WAKE_PRIVATE, INT_MAX, NULL, NULL, 0);
}

static bool changes_soon(const watched *word, int seen) {
    for (int i = 0; i < 128; i++) {
        if (word->value != seen)
            return true;
#if defined(__x86_64__)
        __builtin_ia32_pause();
#endif
    }
    return false;
}

/* May return early. The usual waits of a training are cheaper awake. An idle member `lends` its CPU
 * to any thread that wants it. The caller doesn't, as the job could then lose a time slice. */
static void await_change(watched *word, int seen, bool lends) {
    const double eager = 50e-6, awake = lends ? 3e-3 : 1e-3;
    if (changes_soon(word, seen))
        return;
    const double start = clock_seconds();
    for (double waited; (waited = clock_seconds() - start) < awake;) {
        if (lends && waited > eager)
            (void)sched_yield();
        if (changes_soon(word, seen))
            return;
    }
    word->sleepers++;
    (void)syscall(SYS_futex, &word->value, FUTEX_WAIT_PRIVATE, seen, NULL, NULL, 0);
    word->sleepers--;
}

/* The loop may be a later one than the member saw, and need fewer. */
static void enter_loop(team *self, int number) {
    if (atomic_fetch_add(&self->gate.value, ENTRANT) & OPEN && number <= self->wanted.value)
        self->work(self->context, number);
    if (atomic_fetch_sub(&self->gate.value, ENTRANT) == ENTRANT)
        wake(&self->gate);
}

static void *serve(void *argument) {
    const member *own = argument;
    team *self = own->team;
    caller.working = true;
    for (int done = self->loops.value - 1;;) {
        const int latest = self->loops.value, wanted = self->wanted.value;
        if (wanted < 0)
            return NULL;
        if (own->number > wanted) {
            await_change(&self->wanted, wanted, true);
        } else if (latest == done) {
            await_change(&self->loops, done, true);
        } else {
            done = latest;
            enter_loop(self, own->number);
        }
    }
}

/* A member takes only the signals of its own faults, and a profiler's. The rest are the host's. */
static bool add_member(team *self) {
    static const int taken[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS, SIGPROF};
    member *added = malloc(sizeof *added);
    if (!added)
        return false;
    *added = (member){.team = self, .next = self->members, .number = self->size + 1};
    sigset_t blocked, before;
    sigfillset(&blocked);
    for (size_t i = 0; i < COUNT_OF(taken); i++)
        sigdelset(&blocked, taken[i]);
    pthread_sigmask(SIG_BLOCK, &blocked, &before);
    const int error = affinity_start(&added->thread, serve, added);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (error) {
        free(added);
        return false;
    }
    self->members = added;
    self->size++;
    return true;
}

static void grow(team *self, int size) {
    while (self->size < size && clock_seconds() >= self->next_try)
        if (!add_member(self))
            self->next_try = clock_seconds() + 1;
}

static void announce(team *self, int wanted) {
    if (self->wanted.value != wanted) {
        self->wanted.value = wanted;
        wake(&self->wanted);
    }
    self->gate.value |= wanted > 0 ? OPEN : 0;
    self->loops.value++;
    wake(&self->loops);
}

/* All that the child of a fork must do, as it has none of the threads. */
static void forget_team(void) {
    for (member *each = caller.team ? caller.team->members : NULL, *next; each; each = next) {
        next = each->next;
        free(each);
    }
    free(caller.team);
    caller.team = NULL;
    caller.asked = false;
}

static void end_team(void *unused) {
    (void)unused;
    if (!caller.team)
        return;
    announce(caller.team, -1);
    for (const member *each = caller.team->members; each; each = each->next)
        pthread_join(each->thread, NULL);
    forget_team();
}

static void prepare(void) {
    can_end_teams = pthread_atfork(NULL, NULL, forget_team) == 0 &&
                    pthread_key_create(&ends_team, end_team) == 0;
}

/* NULL if there can't be one now. A thread that has moved to other CPUs gets a new one. */
static team *own_team(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (caller.team && CPU_EQUAL(&caller.team->cpus, affinity_cpus()))
        return caller.team;
    end_team(NULL);
    caller.asked = true;
    (void)pthread_once(&once, prepare);
    if (can_end_teams && pthread_setspecific(ends_team, &caller) == 0 &&
        (caller.team = aligned_alloc(CACHE_LINE, sizeof(team))))
        *caller.team = (team){.cpus = *affinity_cpus()};
    return caller.team;
}

void team_run(int threads, team_work *work, void *context) {
    team *self = threads > 1 && !caller.working && !openmp_is_nested() ? own_team() : NULL;
    if (!self) {
        work(context, 0);
        return;
    }
    grow(self, threads - 1);
    self->work = work;
    self->context = context;
    announce(self, threads - 1);
    caller.working = true;
    work(context, 0);
    caller.working = false;
    self->gate.value &= ~OPEN;
    for (int inside; (inside = self->gate.value) != 0;)
        await_change(&self->gate, inside, false);
}

bool team_exists(void) {
    return caller.asked;
}
