// A C++ host: two designs on two threads, of which the longer is cancelled.
//
//   c++ -std=c++17 -pthread designs.cpp $(pkg-config --cflags --libs lamina)
#include <lamina.h>

#include <future>
#include <iostream>
#include <memory>
#include <string>

namespace {

class Designer {
public:
  explicit Designer(double patience) : patience_(patience) {
    lamina_options options{};
    options.threads = 1;
    options.user = this;
    options.progress = [](void *user, const char *, double done, double) {
      auto *self = static_cast<Designer *>(user);
      if (done >= self->patience_) lamina_cancel(self->engine_.get());
    };
    engine_.reset(lamina_new(&options));
    if (!engine_) throw std::bad_alloc();
  }

  std::string design(const char *problem) {
    const char *summary = nullptr;
    lamina *engine = engine_.get();
    bool failed = lamina_set_string(engine, "problem", problem) != LAMINA_OK ||
                  lamina_run(engine, "_, summary = lamina.design.run { problem = problem }", "design") != LAMINA_OK ||
                  lamina_get_string(engine, "summary", &summary) != LAMINA_OK;
    return failed ? lamina_error(engine) : summary;
  }

private:
  double patience_; // iterations
  std::unique_ptr<lamina, void (*)(lamina *)> engine_{nullptr, lamina_close};
};

} // namespace

int main() {
  auto beam = std::async(std::launch::async, [] { return Designer(1000).design("mbb"); });
  auto arm = std::async(std::launch::async, [] { return Designer(5).design("cantilever"); });
  std::cout << "mbb: " << beam.get() << "\ncantilever: " << arm.get() << '\n';
}
