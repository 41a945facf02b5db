#include "model/statement.h"

#include <string.h>

const char *const SCALAR_NAMES[] = {"int8_t",   "uint8_t", "int16_t",  "uint16_t", "int32_t",
                                    "uint32_t", "int64_t", "uint64_t", "float",    "double"};
const uint8_t SCALAR_SIZES[] = {1, 1, 2, 2, 4, 4, 8, 8, 4, 8};

uint32_t statement_reads(const Statement *statement, uint32_t reference) {
    uint32_t count = 0;
    for (uint32_t index = 0; index < statement->terms.count; index++) {
        const Term *term = &statement->terms.items[index];
        count += term->kind == TERM_REFERENCE && term->reference == reference;
    }
    return count;
}

LoopSet subscript_loops(const Subscript *subscript) {
    LoopSet loops = 0;
    for (LoopId loop = 0; loop < NEST_LOOP_LIMIT; loop++) {
        loops |= (LoopSet)(subscript->factors[loop] != 0) << loop;
    }
    return loops;
}

LoopSet reference_loops(const Reference *reference) {
    LoopSet loops = 0;
    for (uint32_t dimension = 0; dimension < NEST_RANK_LIMIT; dimension++) {
        loops |= subscript_loops(&reference->subscripts[dimension]);
    }
    return loops;
}

Interval subscript_values(const Statement *statement, const Subscript *subscript) {
    Interval values = {subscript->offset, subscript->offset};
    for (LoopId loop = 0; loop < statement->loops.count; loop++) {
        int64_t reach = subscript->factors[loop] * (statement->loops.items[loop].extent - 1);
        *(reach < 0 ? &values.least : &values.most) += reach;
    }
    return values;
}

Subscript reference_element(const Statement *statement, uint32_t reference) {
    const Array *array = statement_array(statement, reference);
    Subscript element = {0};
    for (uint32_t dimension = 0; dimension < array->rank; dimension++) {
        const Subscript *subscript = &statement->references.items[reference].subscripts[dimension];
        element.offset = element.offset * array->shape[dimension] + subscript->offset;
        for (LoopId loop = 0; loop < statement->loops.count; loop++) {
            element.factors[loop] =
                element.factors[loop] * array->shape[dimension] + subscript->factors[loop];
        }
    }
    return element;
}

bool references_are_uniform(const Reference *left, const Reference *right) {
    for (uint32_t dimension = 0; dimension < NEST_RANK_LIMIT; dimension++) {
        const Subscript *ours = &left->subscripts[dimension];
        if (memcmp(ours->factors, right->subscripts[dimension].factors, sizeof ours->factors) !=
            0) {
            return false;
        }
    }
    return left->array == right->array;
}
