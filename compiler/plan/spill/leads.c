#include "plan/spill/leads.h"

enum { FEEDER_DEPTH_LIMIT = 3 };

/* A source waits for nothing. A stage has one predecessor and one successor, on another unit, and
 * running it sooner would free nothing that a lead made. 0 for a lead. */
static uint8_t feeder_depth(const Problem *problem, const uint8_t *depths, NodeId id,
                            uint8_t limit) {
    const Node *node = &problem->nodes.items[id];
    if (problem->options->keep_order || problem->dues || node->op == NO_ID ||
        list_length(problem->after, id) == 0) {
        return 0;
    }
    if (list_length(problem->before, id) == 0) {
        return 1;
    }
    if (list_length(problem->before, id) > 1 || list_length(problem->after, id) > 1) {
        return 0;
    }
    NodeId earlier = problem->before.items[problem->before.first[id]];
    NodeId later = problem->after.items[problem->after.first[id]];
    bool is_stage = limit > 1 && problem->nodes.items[later].lane != node->lane &&
                    depths[earlier] < limit &&
                    (depths[earlier] > 0 || list_length(problem->after, earlier) > 1);
    return is_stage ? (uint8_t)(depths[earlier] + 1) : 0;
}

/* The recursion is no deeper than FEEDER_DEPTH_LIMIT. */
static void expand(Region *region, const Problem *problem, const uint8_t *depths, NodeId node,
                   bool reversed, IdVec *nodes) {
    uint32_t count = list_length(problem->before, node);
    const NodeId *earlier = &problem->before.items[problem->before.first[node]];
    for (uint32_t i = 0; i < count; i++) {
        NodeId next = earlier[reversed ? count - 1 - i : i];
        if (depths[next] > 0) {
            expand(region, problem, depths, next, reversed, nodes);
        }
    }
    VEC_PUSH(region, nodes, node);
}

static void link_leads(Region *region, Leads *leads) {
    LeadId *seen_by = region_no_ids(region, leads->count);
    ListsBuilder before = {0};
    for (LeadId lead = 0; lead < leads->count; lead++) {
        FOR_EACH_IN(node, leads->nodes[0], lead) {
            FOR_EACH_IN(earlier, leads->problem->before, *node) {
                LeadId other = leads->of_node[*earlier];
                if (other != NO_ID && seen_by[other] != lead) {
                    seen_by[other] = lead;
                    VEC_PUSH(region, &before.items, other);
                }
            }
        }
        lists_end_one(region, &before);
    }
    leads->before = lists_built(region, &before);
    leads->after = lists_inverted(region, leads->before, leads->count, leads->count);
}

/* With `touchers`, lists only the tiles that have several. */
static Lists list_tiles(Region *region, Leads *leads, const Lists *touchers) {
    const Problem *problem = leads->problem;
    LeadId *seen_by = region_no_ids(region, problem->tiles.count);
    ListsBuilder tiles = {0};
    for (LeadId lead = 0; lead < leads->count; lead++) {
        FOR_EACH_IN(id, leads->nodes[0], lead) {
            const Node *node = &problem->nodes.items[*id];
            bool is_own = *id == lead_node(leads, lead) || list_length(problem->before, *id) > 0;
            for (UseId use = node->first_use; use < node->use_end; use++) {
                TileId tile = problem->uses.items[use].tile;
                if (is_own && problem->uses.items[use].kind != USE_READS) {
                    leads->maker[tile] = min_u32(leads->maker[tile], lead);
                }
                if (seen_by[tile] != lead && (!touchers || list_length(*touchers, tile) > 1)) {
                    seen_by[tile] = lead;
                    VEC_PUSH(region, &tiles.items, tile);
                }
            }
        }
        lists_end_one(region, &tiles);
    }
    return lists_built(region, &tiles);
}

static Leads *leads_new(Region *region, const Problem *problem, uint8_t depth_limit) {
    Leads *leads = NEW(region, Leads);
    leads->problem = problem;
    uint8_t *depths = NEW_ARRAY(region, uint8_t, problem->nodes.count);
    leads->of_node = region_no_ids(region, problem->nodes.count);
    for (NodeId node = 0; node < problem->nodes.count; node++) {
        depths[node] = feeder_depth(problem, depths, node, depth_limit);
        leads->of_node[node] = depths[node] == 0 ? leads->count++ : NO_ID;
    }
    for (int reversed = 0; reversed < 2; reversed++) {
        ListsBuilder nodes = {0};
        for (NodeId node = 0; node < problem->nodes.count; node++) {
            if (depths[node] == 0) {
                expand(region, problem, depths, node, reversed, &nodes.items);
                lists_end_one(region, &nodes);
            }
        }
        leads->nodes[reversed] = lists_built(region, &nodes);
    }
    link_leads(region, leads);
    leads->maker = region_no_ids(region, problem->tiles.count);
    Lists all = list_tiles(region, leads, NULL);
    leads->touchers = lists_inverted(region, all, leads->count, problem->tiles.count);
    leads->tiles = list_tiles(region, leads, &leads->touchers);
    return leads;
}

Leads *coarse_leads(Region *region, const Problem *problem) {
    return leads_new(region, problem, FEEDER_DEPTH_LIMIT);
}

Leads *fine_leads(Region *region, const Leads *coarse) {
    Leads *fine = leads_new(region, coarse->problem, 1);
    fine->served = NEW_ARRAY(region, NodeId, fine->count);
    for (LeadId lead = 0; lead < coarse->count; lead++) {
        FOR_EACH_IN(node, coarse->nodes[0], lead) {
            if (fine->of_node[*node] != NO_ID) {
                fine->served[fine->of_node[*node]] = lead_node(coarse, lead);
            }
        }
    }
    return fine;
}
