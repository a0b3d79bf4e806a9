// Trains an architecture or a mixer of its own, and translates with it from two threads.
#include <tolk/tolk.h>

#include <future>
#include <iostream>

#include "gated.h"
#include "qrnn.h"

int main(int argc, char** argv) try {
  if (argc != 3) {
    std::cerr << "Usage: embed RECIPE RUN\n";
    return 2;
  }
  tolk::register_architecture(gated_architecture());
  tolk::register_mixer(qrnn_mixer());
  tolk::train_recipe(argv[1], argv[2], {.threads = 1});

  const tolk::TranslationModel model(argv[2], {.threads = 1});
  auto other = std::async(std::launch::async, [&] { return model.translate({"d a b b c"}); });
  for (const tolk::TranslatedLine& line : model.translate({"a b c", "f e a d"}))
    std::cout << line.text << '\n';
  std::cout << other.get().front().text << '\n';
  std::cout << "log p = " << model.score({"a b c"}, {"c b a"}).front() << '\n';
} catch (const std::exception& error) {
  std::cerr << "error: " << error.what() << '\n';
  return 1;
}
