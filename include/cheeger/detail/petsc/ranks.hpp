#pragma once

// What the ranks tell each other. Every function here is collective.

#include <numeric>
#include <optional>
#include <string>
#include <type_traits>
#include <vector>

#include <cheeger/detail/petsc/objects.hpp>

namespace cheeger::detail::petsc {

template <class T>
MPI_Datatype mpi_type() {
  static_assert(std::is_same_v<T, double> || std::is_integral_v<T>);
  static_assert(sizeof(T) == 4 || sizeof(T) == 8);
  if (std::is_same_v<T, double>) return MPI_DOUBLE;
  if (std::is_unsigned_v<T>) return sizeof(T) == 4 ? MPI_UINT32_T : MPI_UINT64_T;
  return sizeof(T) == 4 ? MPI_INT32_T : MPI_INT64_T;
}

/// MPI ends the program if one of its calls fails, so their codes go unread.
class Ranks {
 public:
  explicit Ranks(MPI_Comm comm) : comm_(comm) {
    MPI_Comm_rank(comm, &own_);
    MPI_Comm_size(comm, &count_);
  }

  [[nodiscard]] MPI_Comm comm() const { return comm_; }
  [[nodiscard]] int own() const { return own_; }
  [[nodiscard]] int count() const { return count_; }

  /// Each entry of a vector or matrix, over all ranks.
  template <class Array>
  void reduce(Array& array, MPI_Op operation) const {
    MPI_Allreduce(MPI_IN_PLACE, array.data(), static_cast<int>(array.size()),
                  mpi_type<typename Array::value_type>(), operation, comm_);
  }

  template <class T>
  [[nodiscard]] T sum(T value) const {
    return reduced(value, MPI_SUM);
  }
  template <class T>
  [[nodiscard]] T min(T value) const {
    return reduced(value, MPI_MIN);
  }
  template <class T>
  [[nodiscard]] T max(T value) const {
    return reduced(value, MPI_MAX);
  }
  [[nodiscard]] bool any(bool value) const { return max(static_cast<int>(value)) == 1; }

  /// Over the ranks before this one.
  [[nodiscard]] Index sum_before(Index value) const {
    Index sum = 0;
    MPI_Scan(&value, &sum, 1, mpi_type<Index>(), MPI_SUM, comm_);
    return sum - value;
  }

  /// Every rank's items, in the order of the ranks.
  template <class T>
  [[nodiscard]] std::vector<T> gather(const std::vector<T>& items) const {
    const int size = static_cast<int>(items.size());
    std::vector<int> sizes(count_);
    MPI_Allgather(&size, 1, MPI_INT, sizes.data(), 1, MPI_INT, comm_);
    const std::vector<int> starts = starts_of(sizes);
    std::vector<T> all(starts.back());
    const Record<T> record;
    MPI_Allgatherv(items.data(), size, record.type, all.data(), sizes.data(), starts.data(),
                   record.type, comm_);
    return all;
  }

  /// Sends the first `sizes[0]` items to rank 0, and so on, and returns those that arrive.
  template <class T>
  [[nodiscard]] std::vector<T> deal(const std::vector<T>& items,
                                    const std::vector<int>& sizes) const {
    std::vector<int> arriving(count_);
    MPI_Alltoall(sizes.data(), 1, MPI_INT, arriving.data(), 1, MPI_INT, comm_);
    const std::vector<int> starts = starts_of(arriving);
    std::vector<T> received(starts.back());
    const Record<T> record;
    MPI_Alltoallv(items.data(), sizes.data(), starts_of(sizes).data(), record.type, received.data(),
                  arriving.data(), starts.data(), record.type, comm_);
    return received;
  }

  /// Runs a `step` that does not communicate. If it throws `InputError` anywhere, every rank throws
  /// that of the first such rank.
  template <class Step>
  void agree(const Step& step) const {
    std::optional<std::string> error;
    try {
      step();
    } catch (const InputError& thrown) {
      error = thrown.what();
    }
    const int first = min(error ? own_ : count_);
    if (first == count_) return;
    const std::vector<char> text =
        gather(own_ == first ? std::vector(error->begin(), error->end()) : std::vector<char>());
    throw InputError(std::string(text.begin(), text.end()));
  }

 private:
  template <class T>
  struct Record {
    static_assert(std::is_trivially_copyable_v<T>);
    MPI_Datatype type{};

    Record() {
      MPI_Type_contiguous(sizeof(T), MPI_BYTE, &type);
      MPI_Type_commit(&type);
    }
    ~Record() { MPI_Type_free(&type); }
  };

  template <class T>
  [[nodiscard]] T reduced(T value, MPI_Op operation) const {
    MPI_Allreduce(MPI_IN_PLACE, &value, 1, mpi_type<T>(), operation, comm_);
    return value;
  }

  static std::vector<int> starts_of(const std::vector<int>& sizes) {
    std::vector<int> starts(sizes.size() + 1);
    std::partial_sum(sizes.begin(), sizes.end(), starts.begin() + 1);
    return starts;
  }

  MPI_Comm comm_;
  int own_ = 0;
  int count_ = 0;
};

}  // namespace cheeger::detail::petsc
