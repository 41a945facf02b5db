// Times a peer on two threads. Usage: PROGRAM PEER MILLISECONDS TURNS... < EDGES
// The input is the number of ops, then a pair of ops for each edge. Graphs are built once.
#include <atomic>
#include <deque>
#include <iostream>
#include <string>
#include <vector>

#ifdef WITH_TBB
#include <oneapi/tbb/flow_graph.h>
#include <oneapi/tbb/global_control.h>
#endif
#ifdef WITH_TASKFLOW
#include <taskflow/taskflow.hpp>
#endif

#include "timing.h"

namespace {

constexpr int THREADS = 2;

struct Node {
    alignas(64) std::atomic<int> arrived{0};
    int predecessors = 0;
    std::vector<size_t> successors;
};

using Graph = std::vector<Node>;

template <typename Run> void time_peer(Run run, char **words) {
    time_runs([](void *context) { (*static_cast<Run *>(context))(); }, &run, words);
}

std::vector<size_t> roots_of(const Graph &graph) {
    std::vector<size_t> roots;
    for (size_t op = 0; op < graph.size(); op++) {
        if (graph[op].predecessors == 0) {
            roots.push_back(op);
        }
    }
    return roots;
}

// Counters beat `depend` clauses, which would rebuild the graph in each run.
void spawn(Graph *graph, size_t op) {
#pragma omp task firstprivate(graph, op)
    {
        (*graph)[op].arrived.store(0, std::memory_order_relaxed);
        work();
        for (size_t next : (*graph)[op].successors) {
            if (++(*graph)[next].arrived == (*graph)[next].predecessors) {
                spawn(graph, next);
            }
        }
    }
}

void time_openmp(Graph &graph, char **words) {
    std::vector<size_t> roots = roots_of(graph);
    auto run = [&] {
#pragma omp parallel num_threads(THREADS)
#pragma omp single nowait
        for (size_t root : roots) {
            spawn(&graph, root);
        }
    };
    time_peer(run, words);
}

#ifdef WITH_TBB
void time_tbb(const Graph &graph, char **words) {
    using Message = tbb::flow::continue_msg;
    tbb::global_control threads(tbb::global_control::max_allowed_parallelism, THREADS);
    tbb::flow::graph flow;
    std::deque<tbb::flow::continue_node<Message>> nodes;
    for (size_t op = 0; op < graph.size(); op++) {
        nodes.emplace_back(flow, [](const Message &) { work(); });
    }
    for (size_t op = 0; op < graph.size(); op++) {
        for (size_t next : graph[op].successors) {
            tbb::flow::make_edge(nodes[op], nodes[next]);
        }
    }
    std::vector<size_t> roots = roots_of(graph);
    auto run = [&] {
        for (size_t root : roots) {
            nodes[root].try_put(Message());
        }
        flow.wait_for_all();
    };
    time_peer(run, words);
}
#endif

#ifdef WITH_TASKFLOW
// From inside, runs start on one of its own workers, which spares a sleep and a wake-up in each.
void time_taskflow(const Graph &graph, bool from_inside, char **words) {
    tf::Executor executor(THREADS);
    tf::Taskflow flow;
    std::vector<tf::Task> tasks;
    for (size_t op = 0; op < graph.size(); op++) {
        tasks.push_back(flow.emplace([] { work(); }));
    }
    for (size_t op = 0; op < graph.size(); op++) {
        for (size_t next : graph[op].successors) {
            tasks[op].precede(tasks[next]);
        }
    }
    if (from_inside) {
        executor.async([&] { time_peer([&] { executor.corun(flow); }, words); }).wait();
    } else {
        time_peer([&] { executor.run(flow).wait(); }, words);
    }
}
#endif

} // namespace

int main(int count, char **words) {
    size_t op_count = 0;
    if (count < 4 || !(std::cin >> op_count)) {
        return 1;
    }
    Graph graph(op_count);
    for (size_t from = 0, to = 0; std::cin >> from >> to;) {
        graph[from].successors.push_back(to);
        graph[to].predecessors++;
    }
    std::string peer = words[1];
    if (peer == "OpenMP") {
        time_openmp(graph, words + 2);
    }
#ifdef WITH_TBB
    if (peer == "oneTBB") {
        time_tbb(graph, words + 2);
    }
#endif
#ifdef WITH_TASKFLOW
    if (peer == "Taskflow" || peer == "Taskflow corun") {
        time_taskflow(graph, peer != "Taskflow", words + 2);
    }
#endif
    return 0;
}
