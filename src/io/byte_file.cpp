#include "io/byte_file.hpp"

#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <system_error>

#include "base/error.hpp"
#include "base/limits.hpp"

namespace inferbudget {

ByteFile::ByteFile(Stream& stream) {
  if (!stream.reopen) {
    file_ = temporary_file();
    append([&](char* buffer, std::size_t size) { return stream.read(buffer, size); });
    return;
  }
  std::FILE* const file = std::fopen(stream.name().c_str(), "rbe");
  if (file == nullptr) throw Error("{}", std::generic_category().message(errno));
  file_ = {file, [](std::FILE* opened) { static_cast<void>(std::fclose(opened)); }};
  size_ = std::filesystem::file_size(stream.name());
}

void ByteFile::append(const ReadBytes& source) {
  std::string buffer(limits::kMiB / 4, '\0');
  while (const std::size_t got = source(buffer.data(), buffer.size())) {
    if (std::fwrite(buffer.data(), 1, got, file_.get()) != got || std::fflush(file_.get()) != 0)
      throw Error("cannot write a temporary file: {}", std::generic_category().message(errno));
    size_ += got;
  }
}

void ByteFile::read(std::size_t offset, std::span<char> into) const {
  while (!into.empty()) {
    const ssize_t got = pread(descriptor(), into.data(), into.size(), static_cast<off_t>(offset));
    if (got < 0) throw Error("{}", std::generic_category().message(errno));
    if (got == 0) throw Error("the file is cut short at byte {}", size_);
    offset += static_cast<std::size_t>(got);
    into = into.subspan(static_cast<std::size_t>(got));
  }
}

}  // namespace inferbudget
