/* The ranks of one job that are threads of this process: how they meet, and how they fail. */
#ifndef GBT_COLLECTIVE_TEAM_H
#define GBT_COLLECTIVE_TEAM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/status.h"

typedef struct team team;
typedef struct team_call team_call;

/* Does part `part` of `parts` of an operation's work, given the calls of all `ranks` ranks. */
typedef void team_operation(const team_call *calls, int32_t ranks, int32_t part, int32_t parts);

/* One rank's side of an operation. All must give the same operation, bytes, root and step. */
struct team_call {
    team_operation *operation; /* NULL only meets */
    char *data;
    size_t bytes;
    size_t begin, end; /* of the rank's own part of the data */
    int32_t root;
    const char *step;
    double timeout;
};

/* How messages name a team's ranks: by a noun and a number, which starts at `first`. */
typedef struct team_names {
    const char *noun;
    int32_t first;
} team_names;

/* NULL if memory ran out. All but these three are thread-safe. */
team *team_create(int32_t size, team_names names);
void team_rename(team *group, team_names names);
void team_free(team *group);

/* Waits for all ranks' calls, and does the operation. Nobody touches the buffers afterwards, even
 * if it fails. */
gbt_status team_meet(team *group, int32_t rank, team_call call);

/* In place of a rank: the message says itself who failed. */
enum { ELSEWHERE = -1 };

/* If `status` is the team's first failure, keeps it with this thread's message and wakes the ranks
 * that wait. Returns `status`. */
gbt_status team_announce(team *group, int32_t rank, gbt_status status);

/* The status of the first failure, if any. */
gbt_status team_failure(const team *group);

/* GBT_ERROR_COLLECTIVE, naming the rank, once one has failed. */
gbt_status team_check(const team *group);

/* The first failure, led by its rank if there are several. */
gbt_status team_result(const team *group);

#endif
