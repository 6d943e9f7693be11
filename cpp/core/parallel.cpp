#include "core/parallel.hpp"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <exception>
#include <thread>
#include <utility>

#ifdef _OPENMP
#include <omp.h>
#endif
#ifdef IMGMOTIF_HAS_OMP_PAUSE
#include <pthread.h>
#endif

namespace imgmotif {
namespace {

using Clock = std::chrono::steady_clock;
constexpr auto poll_interval = std::chrono::milliseconds(50);

#ifdef IMGMOTIF_HAS_OMP_PAUSE
// A forked child would wait for ever on pool threads that it does not have.
[[maybe_unused]] const int fork_handler =
    pthread_atfork([] { omp_pause_resource_all(omp_pause_soft); }, nullptr, nullptr);
#endif

struct Stopped : std::exception {};

class Loop {
public:
    explicit Loop(const Execution& execution) : execution_(execution) {}

    void check() {
        if (stopping_) throw Stopped();
        if (!execution_.poll || !on_calling_thread() || Clock::now() < next_poll_) return;
        execution_.poll();
        next_poll_ = Clock::now() + poll_interval;
    }

    void work(std::size_t tasks, const std::function<void(std::size_t, std::size_t)>& body) {
        const std::size_t worker = joined_++;
        ++busy_;
        try {
            for (std::size_t task = next_task_++; task < tasks; task = next_task_++) {
                check();
                body(task, worker);
            }
            // Only the calling thread sees Ctrl-C, so it watches until the others are done.
            while (on_calling_thread() && busy_ > 1) {
                check();
                std::this_thread::yield();
            }
        } catch (...) {
            if (!stopping_.exchange(true)) error_ = std::current_exception();
        }
        --busy_;
    }

    void rethrow() const {
        if (error_) std::rethrow_exception(error_);
    }

private:
    [[nodiscard]] bool on_calling_thread() const { return std::this_thread::get_id() == caller_; }

    const Execution& execution_;
    std::thread::id caller_ = std::this_thread::get_id();
    Clock::time_point next_poll_ = Clock::now() + poll_interval;
    std::atomic<std::size_t> next_task_{0};
    std::atomic<std::size_t> joined_{0};
    std::atomic<int> busy_{0};
    std::atomic<bool> stopping_{false};
    std::exception_ptr error_;
};

thread_local Loop* current_loop = nullptr;

}  // namespace

#ifdef _OPENMP
bool has_openmp() { return true; }
int default_threads() { return omp_get_max_threads(); }
#else
bool has_openmp() { return false; }
int default_threads() { return 1; }
#endif

std::size_t worker_count(std::size_t tasks, const Execution& execution) {
    const auto threads = static_cast<std::size_t>(std::max(execution.threads, 1));
    return std::clamp<std::size_t>(tasks, 1, threads);
}

void parallel_for(std::size_t tasks, const Execution& execution,
                  const std::function<void(std::size_t, std::size_t)>& body) {
    Loop loop(execution);
    [[maybe_unused]] const auto workers = static_cast<int>(worker_count(tasks, execution));
#ifdef _OPENMP
#pragma omp parallel num_threads(workers) if (workers > 1)
#endif
    {
        Loop* const outer = std::exchange(current_loop, &loop);
        loop.work(tasks, body);
        current_loop = outer;
    }
    loop.rethrow();
}

void checkpoint() {
    if (current_loop != nullptr) current_loop->check();
}

}  // namespace imgmotif
