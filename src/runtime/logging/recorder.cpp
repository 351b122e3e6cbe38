#include "runtime/logging/recorder.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <string>
#include <system_error>

#include "core/problem_fields.hpp"
#include "runtime/logging/log.hpp"

namespace switchblas {
namespace {

// Format 2 has more columns.
constexpr std::string_view kTitle = "# switchblas recording, format 2";
constexpr std::string_view kTitleOfFormat1 = "# switchblas recording, format 1";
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
    std::array<char, 512> text{};  // holds a title and a header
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

std::string_view firstLineOf(std::string_view text) {
  if (text.starts_with(kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());
  return text.substr(0, text.find_first_of("\r\n"));
}

// A recording that began with other columns is carried on as if files had been joined. Its latest
// header is not known, so there each line brings its own.
void appendLine(const std::filesystem::path& path, const std::string& line) {
  const std::string columns = "suite," + problemColumns();
  const std::string header = columns + "\n";
  const LockedFile file(path);
  if (file.size() <= 0) return file.append(std::string(kTitle) + "\n" + header + line);
  const std::string start = file.textAt(0);
  const std::string_view title = firstLineOf(start);
  if (title != kTitle && title != kTitleOfFormat1) {
    throw std::runtime_error(path.string() + " exists, and its first line is not '" +
                             std::string(kTitle) + "'");
  }
  const std::string lineEnd = file.textAt(file.size() - 1) == "\n" ? "" : "\n";
  const bool hasOurColumns =
      firstLineOf(std::string_view(start).substr(start.find('\n') + 1)) == columns;
  file.append(lineEnd + (hasOurColumns || line.empty() ? line : header + line));
}

}  // namespace

Recorder::Recorder(const std::filesystem::path& path) : path_(std::filesystem::absolute(path)) {
  appendLine(path_, "");
}

void Recorder::record(const Problem& problem) {
  const std::lock_guard lock(mutex_);
  if (seen_.contains(problem)) return;
  if (seen_.size() == kMaxRemembered) seen_.clear();
  seen_.insert(problem);
  try {
    appendLine(path_, "recorded," + problemCells(problem) + "\n");
  } catch (const std::runtime_error& error) {
    warn(std::string("the recording is incomplete: ") + error.what());
  }
}

size_t Recorder::remembered() const {
  const std::lock_guard lock(mutex_);
  return seen_.size();
}

}  // namespace switchblas
