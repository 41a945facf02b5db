/* The state that the parts of the walk share: statements, loops, expressions and calls. */
#ifndef SCHEDC_TVM_WALKER_H
#define SCHEDC_TVM_WALKER_H

#include "tvm/walk.h"

typedef enum {
    JUMP_NONE = 0,
    JUMP_BREAK = 1,
    JUMP_CONTINUE = 2,
    JUMP_RETURN = 4,
    JUMP_GOTO = 8,
    JUMP_FAIL = 16, /* the kernel returns an error, after which nothing matters */
} Jump;

typedef struct {
    const Function *function;
    Term *variables;
    Jump jump;         /* taken for sure: statements are skipped up to its target */
    const char *label; /* of a goto */
    unsigned escapes;  /* the Jumps that may have been taken */
    Term result;
} Frame;

typedef struct {
    Region *region;
    Trace *trace;
    bool is_main;
    Frame *frame;
    uint32_t call_depth, nesting;
    bool is_doubtful; /* a caller may have jumped past this call */
    const Scope *scope;
    HandleId locals;
    IdVec allocations; /* HandleId, as a stack */
    uint32_t stage;
    uint64_t steps;
} Walker;

/* Keeps the first trouble. The walk then unwinds. */
void give_up(Walker *walker, const Code *code, const char *reason);

/* Enters a piece of code, unless the walk is over or past its limits. Pair with `nesting--`. */
bool enter(Walker *walker, const Code *code);

Term number_term(const Walker *walker, int64_t value);

/* Any value of the type. */
Term unknown_term(const Walker *walker, Type type);

HandleId add_handle(Walker *walker, Handle handle);

/* Opens a scope in which the condition holds. The caller restores `walker->scope`. */
void assume(Walker *walker, const Formula *condition);

void add_site(Walker *walker, const Code *code, Term pointer, Bytes width, bool is_write);

/* The pointer goes where the walk cannot follow, so anything may be done through it. */
void lose_track(Walker *walker, const Code *code, Term term);

/* Makes unknown the variables that the code assigns. */
void forget_assigned(Walker *walker, const Code *code);

Term evaluate(Walker *walker, const Code *code);
const Formula *evaluate_test(Walker *walker, const Code *code);
Term convert(const Walker *walker, Term term, Type type);
Term merge_terms(const Walker *walker, const Formula *test, Term taken, Term other);
void store_variable(Walker *walker, const Code *code, VariableId variable, Term term);

void execute(Walker *walker, const Code *code);
void execute_loop(Walker *walker, const Code *code);
Term execute_call(Walker *walker, const Code *code);

/* Runs `taken` where the test holds and `other` where it does not; either may be NULL. They are
 * parts of `whole`. Gives the value of whichever runs, if they are expressions. */
Term branch(Walker *walker, const Code *whole, const Formula *test, const Code *taken,
            const Code *other);

#endif
