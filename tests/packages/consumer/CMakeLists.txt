# Someone else's project. It fetches switchblas if it is given a repository, and else finds it.
cmake_minimum_required(VERSION 3.25)
project(consumer C)

if(REPOSITORY)
  include(FetchContent)
  FetchContent_Declare(switchblas GIT_REPOSITORY ${REPOSITORY} GIT_TAG ${COMMIT})
  FetchContent_MakeAvailable(switchblas)
else()
  find_package(switchblas 0.1 REQUIRED)
endif()

add_executable(consumer main.c)
target_link_libraries(consumer PRIVATE switchblas::switchblas)
