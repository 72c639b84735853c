/* Answers each line of standard input with a line of JSON. `drivers.py` lists the commands.
 *
 * A sanitizer cannot see into the object file. So all that the engine is given lies against a page
 * that may not be touched: after it, or with the argument "before", in front of it. The stack is as
 * large as the header promises, and a game that may not change is compared with a copy.
 */
#define _GNU_SOURCE
#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <ucontext.h>

#include "kali.h"

enum { FENCE = 1 << 20, SQUARES = KALI_MAX_SIDE * KALI_MAX_SIDE, FEW = 3 };

static int fence_before;
static char *game_room, *twin_room, *text_room, *names_room, *step_room, *result_room, *error_room;
static KaliGame *game;
static KaliError *error;

static char *fenced(size_t size) {
    char *start = mmap(NULL, size + 2 * FENCE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    assert(start != MAP_FAILED && !mprotect(start + FENCE, size, PROT_READ | PROT_WRITE));
    return start + FENCE;
}

/* It is filled with rubbish, since a caller need not clear what it hands over. */
static void *placed(char *room, size_t size) {
    assert(size <= FENCE);
    return memset(fence_before ? room : room + FENCE - size, 0xA5, size);
}

static int refused(int code, const char *message) {
    static const char *const codes[] = {"bad-argument", "bad-game",       "bad-level",
                                        "newer-format", "invalid-action", "illegal-action"};
    if (code >= 0) return 0;
    printf("{\"error\": \"%s\", \"message\": \"", codes[-code - 1]);
    for (; *message; message++) printf("\\u%04x", (unsigned char)*message);
    printf("\"}");
    return 1;
}

static void square(int number) {
    printf("\"%c%d\"", 'a' + number % KALI_MAX_SIDE, number / KALI_MAX_SIDE + 1);
}

static void grid(const char *key, const void *cells, int has_letters) {
    const uint8_t *marks = cells;
    printf(", \"%s\": %c", key, has_letters ? '{' : '[');
    for (int number = 0, found = 0; marks && number < SQUARES; number++) {
        if (!marks[number]) continue;
        if (found++) putchar(',');
        square(number);
        if (has_letters) printf(": \"%c\"", marks[number]);
    }
    putchar(has_letters ? '}' : ']');
}

static void play(const char *text) {
    KaliStep *step = placed(step_room, sizeof *step);
    if (refused(kali_play(game, text, step, error), error->message)) return;
    printf("{\"link\": %ld, \"points\": %ld, \"path\": [", step->link, step->scored.target + step->scored.group);
    for (int index = 0; index < step->path_length; index++) {
        if (index) putchar(',');
        square(step->path[index]);
    }
    putchar(']');
    grid("cleared", step->path_length ? step->cleared : NULL, 0);
    grid("removed", step->path_length ? NULL : step->cleared, 0);
    grid("spawned", step->spawned, 1);
    grid("spawnCleared", step->spawn_cleared, 0);
    grid("finished", step->finished, 0);
    printf(", \"scored\": {");
    int found = 0;
#define CAUSE(name, key) if (step->scored.name) printf("%s\"" key "\": %ld", found++ ? "," : "", step->scored.name)
    CAUSE(target, "target"); CAUSE(group, "group"); CAUSE(chain, "chain"); CAUSE(spawn, "spawn");
    CAUSE(win, "win"); CAUSE(spare_moves, "spareMoves"); CAUSE(move, "move");
    printf("}}");
}

static void result(int is_look) {
    static const char *const statuses[] = {
        [KALI_PLAYING] = "playing", [KALI_WON] = "won", [KALI_STUCK] = "stuck", [KALI_TIMEOUT] = "timeout"};
    KaliResult *it = placed(result_room, sizeof *it);
    if (refused(kali_result(game, it), "")) return;
    if (is_look) {
        printf("{\"chain\": %ld", it->chain);
        grid("locked", it->locked, 0);
        grid("asks", it->asks, 1);
    } else {
        printf("{\"status\": \"%s\", \"score\": %ld, \"moves\": %ld, \"targets_left\": %ld, \"specials\": %ld, "
               "\"legal_actions\": %ld, \"board\": [", statuses[it->status], it->score, it->moves,
               it->targets_left, it->specials, it->legal_actions);
        for (int row = 0; row < it->height; row++) printf("%s\"%s\"", row ? "," : "", it->board[row]);
        putchar(']');
    }
    putchar('}');
}

static int list(const char *from, KaliName *names, int capacity) {
    return from ? kali_destinations(game, from, names, capacity) : kali_legal_actions(game, names, capacity);
}

static void names(const char *from) {
    int count = list(from, NULL, 0);
    if (refused(count, "")) return;
    assert(list(from, placed(names_room, FEW * sizeof(KaliName)), FEW) == count);
    KaliName *found = placed(names_room, count * sizeof *found);
    assert(count <= KALI_MAX_LEGAL_ACTIONS && list(from, found, count) == count);
    putchar('[');
    for (int index = 0; index < count; index++) printf("%s\"%s\"", index ? "," : "", found[index].text);
    putchar(']');
}

/* What only C can get wrong. It prints the codes. */
static void misuse(void) {
    KaliGame damaged = *game, blank = {{0}}, twin = *game;
    KaliName name;
    KaliResult told;
    int taken = 0;
    for (size_t byte = 0; byte < sizeof damaged; byte++) {
        ((char *)&damaged)[byte] ^= 1 << byte % 8;
        taken += kali_result(&damaged, &told) != KALI_BAD_GAME;
        damaged = *game;
    }
    printf("{\"damaged games taken\": %d, \"blank\": [%d, %d, %d, %d, %d, %d], ", taken,
           kali_play(&blank, "a1-a2", NULL, NULL), kali_legal_actions(&blank, &name, 1),
           kali_destinations(&blank, "a1", &name, 1), kali_copy(&blank, &twin, 0), kali_hint(&blank, &name),
           kali_result(&blank, &told));
    printf("\"null\": [%d, %d, %d, %d, %d, %d, %d, %d, %d, %d], ", kali_start(NULL, "{}", 0, NULL),
           kali_start(&twin, NULL, 0, NULL), kali_play(NULL, "a1-a2", NULL, NULL), kali_play(&twin, NULL, NULL, NULL),
           kali_legal_actions(game, NULL, 1), kali_destinations(game, NULL, &name, 1), kali_copy(game, NULL, 0),
           kali_hint(game, NULL), kali_hint(NULL, &name), kali_result(game, NULL));
    memset(error->message, 'x', sizeof error->message);
    kali_play(&twin, NULL, NULL, error);
    printf("\"message ends\": %d, \"negative capacity\": %d, \"version\": [%d, %d]}",
           !!memchr(error->message, 0, sizeof error->message), kali_legal_actions(game, NULL, -5),
           kali_engine_version(), KALI_ENGINE_VERSION);
}

static void answer(const char *command, long seed, const char *text) {
    KaliGame before = *game;
    error = placed(error_room, sizeof *error);
    if (!strcmp(command, "start")) {
        if (!refused(kali_start(game, text, seed, error), error->message)) printf("\"ok\"");
        else assert(!memcmp(&before, game, sizeof before));
    } else if (!strcmp(command, "play")) {
        play(text);
        assert(!*error->message || !memcmp(&before, game, sizeof before));
    } else if (!strcmp(command, "copy")) {
        KaliGame *twin = placed(twin_room, sizeof *twin);
        if (!refused(kali_copy(game, twin, seed), "")) *game = *twin, printf("\"ok\"");
    } else {
        KaliName *hint = placed(names_room, sizeof *hint);
        if (!strcmp(command, "hint") && !refused(kali_hint(game, hint), "")) printf("\"%s\"", hint->text);
        if (!strcmp(command, "result") || !strcmp(command, "look")) result(*command == 'l');
        if (!strcmp(command, "actions")) names(NULL);
        if (!strcmp(command, "destinations")) names(text);
        if (!strcmp(command, "misuse")) misuse();
        assert(!memcmp(&before, game, sizeof before));
    }
    putchar('\n');
}

static void serve(void) {
    char *line = NULL;
    size_t size;
    while (getline(&line, &size, stdin) > 0) {
        char *command = strtok(line, " \n"), *seed = strtok(NULL, " \n"), *hex = strtok(NULL, " \n");
        size_t length = hex ? strlen(hex) / 2 : 0;
        char *text = placed(text_room, length + 1);
        for (size_t index = 0; index < length; index++) {
            text[index] = strtol((char[]){hex[2 * index], hex[2 * index + 1], 0}, NULL, 16);
        }
        text[length] = 0;
        answer(command, atol(seed), text);
    }
}

int main(int count, char **arguments) {
    static ucontext_t outer, inner;
    char **rooms[] = {&game_room, &twin_room, &text_room, &names_room, &step_room, &result_room, &error_room};
    fence_before = count > 1 && !strcmp(arguments[1], "before");
    for (size_t index = 0; index < sizeof rooms / sizeof *rooms; index++) *rooms[index] = fenced(FENCE);
    game = placed(game_room, sizeof *game);
    getcontext(&inner);
    inner.uc_stack = (stack_t){.ss_sp = fenced(STACK_BYTES), .ss_size = STACK_BYTES};
    inner.uc_link = &outer;
    makecontext(&inner, serve, 0);
    return swapcontext(&outer, &inner);
}
