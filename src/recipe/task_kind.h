#pragma once

namespace tolk {

// A recipe's `task`. All but the first train an encoder with no decoder.
enum class TaskKind { translate, pretrain, classify };

}  // namespace tolk
