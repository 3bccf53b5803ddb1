// The data files of LAMMPS for `atom_style sphere`, and of LIGGGHTS for `granular`.
#pragma once

#include <string>

#include "dem/spheres.hpp"

namespace treadle::dem {

/// The file may be gzip. An Error names the line.
Spheres read_lammps_data(const std::string& path);

}  // namespace treadle::dem
