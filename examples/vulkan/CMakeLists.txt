cmake_minimum_required(VERSION 3.16)
project(still-life C)

find_package(dxbclift 0.1 REQUIRED)
find_package(PNG REQUIRED)
find_package(Vulkan REQUIRED)

add_executable(still-life descriptors.c gpu.c main.c pipeline.c scene.c shaders.c)
target_link_libraries(still-life dxbclift::dxbclift PNG::PNG Vulkan::Vulkan m)
