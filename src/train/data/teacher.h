#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "recipe/data_recipe.h"

// Text made by a model: distillation if the teacher writes the targets, and back-translation if the sources.
namespace tolk {

// Reads data.train[index], which has a teacher, and hands each line with its translation to `sink`.
// Translations are cached a block of lines at a time, under a hash of the teacher, its settings and those
// lines. So a job that was stopped goes on, and lines that are appended to the file cost only their own time.
void read_taught_corpus(const DataRecipe& recipe, std::size_t index, int threads, const PairSink& sink);

// The files whose change may change what the teacher writes.
std::vector<DataFile> teacher_files(const Teacher& teacher);

}  // namespace tolk
