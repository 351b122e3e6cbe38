#include "runtime/logging/recorder.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <string>
#include <system_error>

#include "runtime/logging/log.hpp"

namespace switchblas {
namespace {

constexpr std::string_view kTitle = "# switchblas recording, format 1";
constexpr std::string_view kHeader =
    "suite,type,layout,m,n,k,batch,output,precision,align_a,align_b,align_c,pointer_arrays,"
    "scratch_limit";
constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

// Open only while it is written, because the host program may close descriptors or fork.
class LockedFile {
 public:
  explicit LockedFile(const std::filesystem::path& path)
      : path_(path),
        descriptor_(open(path.c_str(), O_RDWR | O_APPEND | O_CREAT | O_CLOEXEC, 0666)) {
    if (descriptor_ < 0) fail(errno);
    // On a file system without locks, appending whole lines still keeps them apart.
    while (flock(descriptor_, LOCK_EX) != 0 && errno == EINTR) {
    }
    size_ = lseek(descriptor_, 0, SEEK_END);
  }
  LockedFile(const LockedFile&) = delete;
  LockedFile& operator=(const LockedFile&) = delete;
  ~LockedFile() {
    flock(descriptor_, LOCK_UN);
    close(descriptor_);
  }

  off_t size() const { return size_; }

  std::string textAt(off_t offset) const {
    std::array<char, 64> text{};
    const ssize_t count = pread(descriptor_, text.data(), text.size(), offset);
    if (count < 0) fail(errno);
    return {text.data(), static_cast<size_t>(count)};
  }

  void append(const std::string& text) const {
    const ssize_t count = write(descriptor_, text.data(), text.size());
    if (count == std::ssize(text)) return;
    const int error = count < 0 ? errno : ENOSPC;
    // Half a line would make the whole recording unreadable.
    if (count > 0 && ftruncate(descriptor_, size_) != 0) fail(errno);
    fail(error);
  }

 private:
  [[noreturn]] void fail(int error) const {
    throw std::system_error(error, std::generic_category(), "cannot write " + path_.string());
  }

  const std::filesystem::path& path_;
  const int descriptor_;
  off_t size_ = 0;
};

bool startsARecording(std::string_view text) {
  if (text.starts_with(kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());
  return text.substr(0, text.find_first_of("\r\n")) == kTitle;
}

void appendLines(const std::filesystem::path& path, const std::string& lines) {
  const LockedFile file(path);
  if (file.size() <= 0) {
    file.append(std::string(kTitle).append("\n").append(kHeader).append("\n") + lines);
  } else if (startsARecording(file.textAt(0))) {
    file.append(file.textAt(file.size() - 1) == "\n" ? lines : "\n" + lines);
  } else {
    throw std::runtime_error(path.string() + " exists, and its first line is not '" +
                             std::string(kTitle) + "'");
  }
}

std::string lineOf(const Problem& p) {
  std::string line = "recorded";
  const auto words = [&](const auto&... word) { (line.append(",").append(word), ...); };
  const auto numbers = [&](auto... number) { words(std::to_string(number)...); };
  words(shapeTypeOf(p), nameOf(p.layout));
  numbers(p.m, p.n, p.k, p.batch);
  words(nameOf(p.output), nameOf(p.precision));
  numbers(p.alignA, p.alignB, p.alignC, p.pointerArrays, p.scratchLimit);
  return line + "\n";
}

}  // namespace

Recorder::Recorder(const std::filesystem::path& path) : path_(std::filesystem::absolute(path)) {
  appendLines(path_, "");
}

void Recorder::record(const Problem& problem) {
  const std::lock_guard lock(mutex_);
  if (seen_.contains(problem)) return;
  if (seen_.size() == kMaxRemembered) seen_.clear();
  seen_.insert(problem);
  try {
    appendLines(path_, lineOf(problem));
  } catch (const std::runtime_error& error) {
    warn(std::string("the recording is incomplete: ") + error.what());
  }
}

size_t Recorder::remembered() const {
  const std::lock_guard lock(mutex_);
  return seen_.size();
}

}  // namespace switchblas
