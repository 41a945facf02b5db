/* A small model in the form that TVM's AOT executor writes with its static planner. The two
 * branches share no tensor, but the first keeps scratch where the second puts its result. */
#include "tvm/runtime/c_backend_api.h"
#include "tvm/runtime/c_runtime_api.h"

TVM_DLL int32_t tvmgen_default_fused_conv1d(int32_t *p0, int32_t *conv,
                                            uint8_t *global_const_workspace_2_var,
                                            uint8_t *global_workspace_3_var) {
    void *taps_let = &global_const_workspace_2_var[0];
    void *pad_let = &global_workspace_3_var[784];
    for (int32_t i = 0; i < 196; ++i) {
        ((int32_t *)pad_let)[i] = 1 <= i && i < 195 ? p0[i - 1] : 0;
    }
    for (int32_t i = 0; i < 194; ++i) {
        conv[i] = 0;
        for (int32_t k = 0; k < 3; ++k) {
            conv[i] = conv[i] + ((int32_t *)pad_let)[i + k] * ((int32_t *)taps_let)[k];
        }
    }
    return 0;
}

TVM_DLL int32_t tvmgen_default_fused_square(int32_t *p0, int32_t *square,
                                            uint8_t *global_const_workspace_4_var,
                                            uint8_t *global_workspace_5_var) {
    for (int32_t i = 0; i < 194; ++i) {
        square[i] = p0[i] * p0[i];
    }
    return 0;
}

TVM_DLL int32_t tvmgen_default_fused_add(int32_t *p0, int32_t *p1, int32_t *sum,
                                         uint8_t *global_const_workspace_6_var,
                                         uint8_t *global_workspace_7_var) {
    for (int32_t i = 0; i < 194; ++i) {
        sum[i] = p0[i] + p1[i];
    }
    return 0;
}

TVM_DLL int32_t tvmgen_default___tvm_main__(int32_t *samples_buffer_var, int32_t *output_buffer_var,
                                            uint8_t *global_const_workspace_0_var,
                                            uint8_t *global_workspace_1_var) {
    void *sid_1_let = &global_workspace_1_var[0];
    void *sid_2_let = &global_workspace_1_var[784];
    if (tvmgen_default_fused_conv1d(samples_buffer_var, sid_1_let, global_const_workspace_0_var,
                                    global_workspace_1_var) != 0) {
        return -1;
    }
    if (tvmgen_default_fused_square(samples_buffer_var, sid_2_let, global_const_workspace_0_var,
                                    global_workspace_1_var) != 0) {
        return -1;
    }
    if (tvmgen_default_fused_add(sid_1_let, sid_2_let, output_buffer_var,
                                 global_const_workspace_0_var, global_workspace_1_var) != 0) {
        return -1;
    }
    return 0;
}
