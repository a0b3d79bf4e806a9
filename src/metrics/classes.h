#pragma once

#include <span>
#include <string>

// Scores of predicted labels against the true ones, in percent. There is at least one of each.
namespace tolk {

double accuracy(std::span<const std::string> predicted, std::span<const std::string> truth);

// The mean F1 of the labels that occur on either side.
double macro_f1(std::span<const std::string> predicted, std::span<const std::string> truth);

}  // namespace tolk
