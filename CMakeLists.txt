cmake_minimum_required(VERSION 3.18...3.31)
project(arena LANGUAGES CXX)

option(ARENA_SANITIZE "Build with AddressSanitizer and UBSan" OFF)

set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)

# Without fused multiply-adds, the champion's arithmetic rounds alike on every processor.
add_compile_options(-ffp-contract=off -fno-math-errno)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  # The only instruction beyond the first x86-64. The module checks for it when it is imported.
  add_compile_options(-mpopcnt)
endif()
if(ARENA_SANITIZE)
  add_compile_options(-O1 -g1 -fsanitize=address,undefined,float-cast-overflow
                      -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=address,undefined)
endif()

find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(nanobind CONFIG REQUIRED)

set(NATIVE arena/games/native)
file(GLOB ENGINE CONFIGURE_DEPENDS ${NATIVE}/rules/*.cpp ${NATIVE}/search/*.cpp)
file(GLOB BINDINGS CONFIGURE_DEPENDS ${NATIVE}/bindings/*.cpp)

add_library(engine STATIC ${ENGINE})
nanobind_add_module(_core NOMINSIZE ${BINDINGS})
target_link_libraries(_core PRIVATE engine)
target_compile_options(engine PRIVATE -Wall -Wextra)
target_compile_options(_core PRIVATE -Wall -Wextra)
install(TARGETS _core LIBRARY DESTINATION ${NATIVE})
