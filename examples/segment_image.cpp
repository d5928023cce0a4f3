// Segments a picture: each pixel is a node, joined weakly to its neighbours across an edge.
//
//   segment_image [IMAGE [K [OUTPUT.png]]]
//
// IMAGE is a PNG or JPEG; without one, the program paints its own. The output shows the picture
// beside its K segments.

#include <array>
#include <cmath>
#include <cstdint>
#include <exception>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <memory>
#include <random>
#include <stdexcept>
#include <string>

#define STB_IMAGE_IMPLEMENTATION
#define STBI_ONLY_JPEG
#define STBI_ONLY_PNG
#include <stb/stb_image.h>
#define STB_IMAGE_WRITE_IMPLEMENTATION
#include <stb/stb_image_write.h>

#include <cheeger/points.hpp>

namespace {

using Pixels = Eigen::Matrix<std::uint8_t, Eigen::Dynamic, 3, Eigen::RowMajor>;

struct Picture {
  int height = 0;
  int width = 0;
  Pixels pixels = {};
};

Picture load(const std::string& path) {
  Picture picture;
  const std::unique_ptr<stbi_uc, void (*)(void*)> bytes(
      stbi_load(path.c_str(), &picture.width, &picture.height, nullptr, 3), stbi_image_free);
  if (!bytes) throw std::runtime_error("cannot read " + path + ": " + stbi_failure_reason());
  picture.pixels = Pixels::Map(bytes.get(), Eigen::Index{picture.height} * picture.width, 3);
  return picture;
}

/// Sky, sun, hill and pond, under heavy noise.
Picture paint() {
  constexpr Eigen::Index height = 240;
  constexpr Eigen::Index width = 360;
  Picture picture{height, width, Pixels(height * width, 3)};
  std::mt19937 random(1);  // NOLINT(cert-msc51-cpp): the same picture each time.
  std::uniform_real_distribution<double> noise(-30, 30);
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x) {
      Eigen::RowVector3d colour(90 + y / 2.0, 140 + y / 3.0, 220);
      if (std::hypot(x - 280, y - 55) < 32) colour = {225, 200, 80};
      if (y > 140 + 25 * std::sin(x / 50.0)) colour = {70, 140, 60};
      if (std::hypot((x - 220) / 3.0, y - 195) < 24) colour = {50, 90, 150};
      for (double& channel : colour) channel += noise(random);
      picture.pixels.row(y * width + x) = colour.cast<std::uint8_t>();
    }
  }
  return picture;
}

/// The picture, and to its right the same tinted by segment.
void save(const std::string& path, const Picture& picture, const cheeger::Labels& labels) {
  // Okabe and Ito's colours, which colour-blind readers can tell apart.
  const std::array<Eigen::RowVector3d, 8> palette{{{86, 180, 233},
                                                   {230, 159, 0},
                                                   {0, 158, 115},
                                                   {204, 121, 167},
                                                   {240, 228, 66},
                                                   {0, 114, 178},
                                                   {213, 94, 0},
                                                   {0, 0, 0}}};
  Pixels both(2 * labels.size(), 3);
  for (Eigen::Index pixel = 0; pixel < labels.size(); ++pixel) {
    const Eigen::Index place = pixel + pixel / picture.width * picture.width;
    both.row(place) = picture.pixels.row(pixel);
    both.row(place + picture.width) = (0.8 * palette[labels[pixel] % palette.size()] +
                                       0.2 * picture.pixels.row(pixel).cast<double>())
                                          .cast<std::uint8_t>();
  }
  // stb's own writer of files ignores a failed write.
  std::ofstream file(path, std::ios::binary);
  const auto write = [](void* stream, void* bytes, int count) {
    static_cast<std::ofstream*>(stream)->write(static_cast<const char*>(bytes), count);
  };
  const int encoded =
      stbi_write_png_to_func(write, &file, 2 * picture.width, picture.height, 3, both.data(), 0);
  file.close();
  if (encoded == 0 || !file) throw std::runtime_error("cannot write " + path);
}

}  // namespace

int main(int argc, char** argv) try {
  const Picture picture = argc > 1 ? load(argv[1]) : paint();
  const int k = argc > 2 ? std::stoi(argv[2]) : 4;
  const std::string output = argc > 3 ? argv[3] : "segments.png";
  if (argc > 1 && std::filesystem::exists(output) && std::filesystem::equivalent(argv[1], output)) {
    throw std::runtime_error("the output would overwrite the picture");
  }

  const cheeger::Graph graph = cheeger::pixel_graph(picture.pixels, picture.height, picture.width);
  const cheeger::Clustering segments = cheeger::spectral_clustering(graph, k);

  save(output, picture, segments.labels);
  std::cout << "Pixels in each segment:";
  for (const auto size : segments.sizes) std::cout << ' ' << size;
  std::cout << "\nWrote " << output << '\n';
} catch (const std::exception& error) {
  std::cerr << "segment_image: " << error.what() << '\n';
  return 1;
}
