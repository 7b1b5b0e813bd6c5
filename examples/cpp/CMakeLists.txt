# cmake -B build -DCMAKE_PREFIX_PATH=PREFIX     uses an installed Rooftile
# cmake -B build -DROOFTILE_URL=GIT_URL         builds it as part of this project
cmake_minimum_required(VERSION 3.25)
project(dispatch LANGUAGES CXX)

if(ROOFTILE_URL)
  include(FetchContent)
  FetchContent_Declare(rooftile GIT_REPOSITORY "${ROOFTILE_URL}" GIT_TAG main)
  FetchContent_MakeAvailable(rooftile)
else()
  find_package(Rooftile 0.1 REQUIRED)
endif()

add_executable(dispatch dispatch.cpp)
target_link_libraries(dispatch PRIVATE Rooftile::core)
