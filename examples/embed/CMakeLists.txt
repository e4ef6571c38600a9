cmake_minimum_required(VERSION 3.18)
project(sum C)

find_package(trotter 0.1 REQUIRED)
add_executable(sum sum.c)
target_link_libraries(sum PRIVATE trotter::trotter)
