#include "core/parallel.hpp"

#include <stdexcept>

#include "tests/support.hpp"

namespace imgmotif::tests {

TEST_CASE("each task runs once, on a worker within the count") {
    std::vector<std::size_t> runs(1000);
    parallel_for(runs.size(), {3, {}},
                 [&](std::size_t task, std::size_t worker) { runs[task] += worker < 3 ? 1 : 2; });
    CHECK(runs == std::vector<std::size_t>(1000, 1));
}

TEST_CASE("a task's exception reaches the caller") {
    const auto fail = [](std::size_t task, std::size_t) {
        if (task == 57) throw std::range_error("task");
    };
    CHECK_THROWS_AS(parallel_for(100, {2, {}}, fail), std::range_error);
}

TEST_CASE("polling stops tasks that would never end") {
    const Execution execution{2, [] { throw std::range_error("stop"); }};
    const auto spin = [](std::size_t, std::size_t) {
        while (true) checkpoint();
    };
    CHECK_THROWS_AS(parallel_for(2, execution, spin), std::range_error);
}

}  // namespace imgmotif::tests
