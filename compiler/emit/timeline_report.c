#include "emit/timeline_report.h"

#include "model/timeline.h"

void emit_timeline_report(Json *json, const Plan *plan) {
    json_array(json, "syncs", JSON_ROWS);
    for (uint32_t epoch = 0; epoch + 1 < plan->graph->timeline->epoch_count; epoch++) {
        Sync sync = plan->timeline->syncs[epoch];
        json_object(json, NULL, JSON_INLINE);
        json_uint(json, "epoch", epoch);
        json_uint(json, "master_ready", sync.master_ready);
        json_uint(json, "master_wait", sync.master_wait);
        json_uint(json, "trigger", sync_trigger(sync));
        json_end(json);
    }
    json_end(json);
}
