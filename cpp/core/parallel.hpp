// The one parallel loop. It owns the thread count, exceptions, interruption and fork safety.
#pragma once

#include <cstddef>
#include <functional>

namespace imgmotif {

struct Execution {
    int threads = 1;
    // Called a few times a second on the calling thread. It throws to stop the work.
    std::function<void()> poll;
};

bool has_openmp();
int default_threads();

// How many workers parallel_for may use; their numbers start at 0.
std::size_t worker_count(std::size_t tasks, const Execution& execution);

// Runs body(task, worker) for each task, and rethrows the first exception.
void parallel_for(std::size_t tasks, const Execution& execution,
                  const std::function<void(std::size_t task, std::size_t worker)>& body);

// For long tasks to call now and then. Throws if their loop is being stopped.
void checkpoint();

}  // namespace imgmotif
