# A toolchain for Debian's cross compiler, whose tests run under qemu.
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR aarch64)
set(CMAKE_CXX_COMPILER aarch64-linux-gnu-g++)
set(CMAKE_CROSSCOMPILING_EMULATOR env TREADLE_CXX=${CMAKE_CXX_COMPILER} qemu-aarch64)
