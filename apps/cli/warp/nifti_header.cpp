#include "cli/warp/nifti_header.hpp"

#include <nifti2_io.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>
#include <optional>

#include "cli/status.hpp"

namespace framewell::cli {
namespace {

std::size_t first_number(const char* bytes) {
  std::uint32_t number = 0;
  std::memcpy(&number, bytes, sizeof number);
  return number;
}

void swap_header(std::string& bytes) {
  swap_nifti_header(bytes.data(), bytes.size() == sizeof(nifti_1_header) ? 1 : 2);
}

template <typename Header>
Header header_in(const std::string& bytes) {
  Header header;
  std::memcpy(&header, bytes.data(), sizeof header);
  return header;
}

/// From indices to the scanner's space.
template <typename Header>
std::optional<nifti_dmat44> placement_in(const Header& header) {
  if (header.sform_code <= 0 && header.qform_code <= 0) return std::nullopt;
  nifti_dmat44 matrix = nifti_quatern_to_dmat44(
      header.quatern_b, header.quatern_c, header.quatern_d, header.qoffset_x, header.qoffset_y,
      header.qoffset_z, header.pixdim[1], header.pixdim[2], header.pixdim[3], header.pixdim[0]);
  for (int column = 0; header.sform_code > 0 && column < 4; ++column) {
    matrix.m[0][column] = header.srow_x[column];
    matrix.m[1][column] = header.srow_y[column];
    matrix.m[2][column] = header.srow_z[column];
  }
  return matrix;
}

template <typename Header>
void regrid_axis(Header& header, int axis, const AxisGrid& grid) {
  using Side = std::remove_reference_t<decltype(header.dim[0])>;
  if (grid.side > std::numeric_limits<Side>::max()) {
    fail(ErrorCode::limit_exceeded, "a side of {} is past NIfTI-1's limit of 32767", grid.side);
  }
  header.dim[axis + 1] = static_cast<Side>(grid.side);
  if (grid.first == 0 && grid.step == 1) return;
  const nifti_dmat44 qform = nifti_quatern_to_dmat44(
      header.quatern_b, header.quatern_c, header.quatern_d, 0, 0, 0, header.pixdim[1],
      header.pixdim[2], header.pixdim[3], header.pixdim[0]);
  header.qoffset_x += qform.m[0][axis] * grid.first;
  header.qoffset_y += qform.m[1][axis] * grid.first;
  header.qoffset_z += qform.m[2][axis] * grid.first;
  header.srow_x[3] += header.srow_x[axis] * grid.first;
  header.srow_y[3] += header.srow_y[axis] * grid.first;
  header.srow_z[3] += header.srow_z[axis] * grid.first;
  header.srow_x[axis] *= grid.step;
  header.srow_y[axis] *= grid.step;
  header.srow_z[axis] *= grid.step;
  header.pixdim[axis + 1] *= grid.step;
}

}  // namespace

template <typename Visit>
auto NiftiHeader::read(Visit visit) const {
  return bytes_.size() == sizeof(nifti_1_header) ? visit(header_in<nifti_1_header>(bytes_))
                                                 : visit(header_in<nifti_2_header>(bytes_));
}

template <typename Visit>
void NiftiHeader::edit(Visit visit) {
  read([&](auto header) {
    visit(header);
    std::memcpy(bytes_.data(), &header, sizeof header);
  });
}

std::size_t NiftiHeader::length_from(std::span<const char, 4> start) {
  const std::string reversed(start.rbegin(), start.rend());
  const std::size_t length = std::min(first_number(start.data()), first_number(reversed.data()));
  if (length != sizeof(nifti_1_header) && length != sizeof(nifti_2_header)) {
    refuse("it is not a NIfTI file");
  }
  return length;
}

NiftiHeader::NiftiHeader(std::string stored)
    : bytes_(std::move(stored)), swapped_(first_number(bytes_.data()) != bytes_.size()) {
  if (swapped_) swap_header(bytes_);
  read([](const auto& header) {
    if (std::memcmp(header.magic, "n+", 2) != 0) {
      refuse("it is not a single-file NIfTI; convert an .hdr and .img pair to .nii");
    }
    if (header.dim[0] < 2 || header.dim[0] > 7) {
      refuse("its header gives {} axes, and it needs 2 to 7", +header.dim[0]);
    }
    for (int axis = 1; axis <= header.dim[0]; ++axis) {
      if (header.dim[axis] < 1) refuse("its header gives a side of {}", +header.dim[axis]);
    }
    constexpr double farthest = 1 << 30;
    const auto offset = static_cast<double>(header.vox_offset);
    if (!(offset >= 0 && offset <= farthest)) refuse("its header puts the voxels at {}", offset);
  });
  type();
}

std::string NiftiHeader::stored() const {
  std::string bytes = bytes_;
  if (swapped_) swap_header(bytes);
  return bytes;
}

std::int64_t NiftiHeader::data_offset() const {
  // The standard takes an offset that is too small to mean the least.
  return read([](const auto& header) {
    return std::max<std::int64_t>(header.vox_offset, sizeof header + sizeof(nifti1_extender));
  });
}

DataType NiftiHeader::type() const {
  const int code = read([](const auto& header) -> int { return header.datatype; });
  // clang-format off
  switch (code) {
    case DT_UINT8: return DataType::uint8;
    case DT_UINT16: return DataType::uint16;
    case DT_UINT32: return DataType::uint32;
    case DT_UINT64: return DataType::uint64;
    case DT_INT8: return DataType::int8;
    case DT_INT16: return DataType::int16;
    case DT_INT32: return DataType::int32;
    case DT_INT64: return DataType::int64;
    case DT_FLOAT32: return DataType::float32;
    case DT_FLOAT64: return DataType::float64;
    // clang-format on
    default:
      fail(ErrorCode::unsupported, "its voxels are {}, not integers or floats of up to 64 bits",
           nifti_datatype_string(code));
  }
}

Shape NiftiHeader::sides() const {
  return read([](const auto& header) {
    Shape sides{header.dim[1], header.dim[2]};
    if (header.dim[0] > 2 && header.dim[3] > 1) sides.push_back(std::int64_t{header.dim[3]});
    return sides;
  });
}

double NiftiHeader::volumes() const {
  return read([](const auto& header) {
    double count = 1;
    for (int axis = 4; axis <= header.dim[0]; ++axis) count *= header.dim[axis];
    return count;
  });
}

std::vector<double> NiftiHeader::spacing() const {
  std::vector<double> sizes(sides().size());
  for (std::size_t axis = 0; axis < sizes.size(); ++axis) {
    const double size = read([&](const auto& header) -> double { return header.pixdim[axis + 1]; });
    sizes[axis] = std::isfinite(size) ? std::abs(size) : 0;
  }
  return sizes;
}

double NiftiHeader::slope() const {
  const double slope = read([](const auto& header) -> double { return header.scl_slope; });
  return std::isnormal(slope) ? slope : 1;
}

double NiftiHeader::intercept() const {
  return read([](const auto& header) -> double {
    return std::isnormal(header.scl_slope) && std::isfinite(header.scl_inter) ? header.scl_inter
                                                                              : 0;
  });
}

bool NiftiHeader::lies_as(const NiftiHeader& other) const {
  constexpr double rounding = 0.01;
  const auto placement = [](const auto& header) { return placement_in(header); };
  const std::optional<nifti_dmat44> own = read(placement);
  const std::optional<nifti_dmat44> others = other.read(placement);
  if (!own || !others) return true;
  for (int row = 0; row < 3; ++row) {
    for (int column = 0; column < 4; ++column) {
      if (std::abs(own->m[row][column] - others->m[row][column]) > rounding) return false;
    }
  }
  return true;
}

void NiftiHeader::make_float() {
  edit([](auto& header) {
    header.datatype = DT_FLOAT32;
    header.bitpix = 32;
    header.scl_slope = 1;
    header.scl_inter = 0;
  });
}

void NiftiHeader::regrid(std::span<const AxisGrid> grid) {
  edit([&](auto& header) {
    for (int axis = 0; axis < std::ssize(grid); ++axis) regrid_axis(header, axis, grid[axis]);
  });
}

}  // namespace framewell::cli
