// The storage that is declared between the levels of a team's loop.
#pragma once

#include "base/target.hpp"
#include "ir/function.hpp"

namespace treadle::passes {

/// For each array of which every inner iteration keeps to its own small part: the axes that the
/// inner loops' indices run over, in the order of those.
using OwnedArrays = std::map<ir::Id, std::vector<std::size_t>>;
OwnedArrays find_owned_arrays(const ir::Function& function);

/// Makes arrays of the variables that inner loops assign, and has the whole team write the zeros of
/// its arrays. On a CPU an owned array gets its own axes last. With groups it becomes private, with
/// one iteration's part as its shape and the count of iterations as its `number`.
void arrange_team_arrays(ir::Function& function, const Target& target);

}  // namespace treadle::passes
