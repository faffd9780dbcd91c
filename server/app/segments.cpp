#include "app/segments.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "app/output.h"
#include "core/limits.h"
#include "core/text.h"
#include "geometry/formats/common/scanning.h"

namespace mobmind::app {

namespace {

constexpr std::size_t kMostLineBytes = 4096;

// Five commas or semicolons part the numbers of a spreadsheet's row, unless there are words
// between.
std::vector<std::string_view> split(std::string_view line) {
  std::vector<std::string_view> words;
  for (const char mark : {';', ','}) {
    if (std::count(line.begin(), line.end(), mark) != 5) continue;
    for (std::size_t begin = 0; begin <= line.size();) {
      const std::size_t end = std::min(line.find(mark, begin), line.size());
      words.push_back(formats::trimmed(line.substr(begin, end - begin)));
      begin = end + 1;
    }
    return words;
  }
  for (std::string_view word; !(word = formats::take_word(line)).empty();) words.push_back(word);
  return words;
}

std::array<Vec3, 2> parse_segment(std::string_view line, const Origin& origin) {
  const std::vector<std::string_view> words = split(line);
  if (words.size() != 6) origin.fail("expected the six numbers `x y z x y z`, not " + quote(line));
  std::array<Vec3, 2> ends{};
  for (std::size_t i = 0; i < words.size(); ++i) {
    const std::optional<double> number = formats::try_number(words[i]);
    if (!number || !(std::abs(*number) <= limits::kCoordinate)) {
      const bool has_comma = words[i].find(',') != std::string_view::npos;
      origin.fail(fmt::format("{} is not a number from -{} to {}{}", quote(words[i]),
                              limits::kCoordinate, limits::kCoordinate,
                              has_comma ? "; use a decimal point" : ""));
    }
    ends[i / 3][static_cast<int>(i % 3)] = static_cast<float>(*number);
  }
  return ends;
}

// This reads lines that end with LF, CRLF or CR.
class InputLines {
 public:
  // It calls `before_waiting` whenever it may have to wait for more input.
  explicit InputLines(std::function<void()> before_waiting)
      : before_waiting_(std::move(before_waiting)) {}

  bool next(std::string& line) {
    line.clear();
    ++origin_.line;
    while (at_ < size_ || refill()) {
      const char c = buffer_[at_++];
      const bool ends_crlf = c == '\n' && previous_ == '\r';
      previous_ = c;
      if (ends_crlf) continue;
      if (c == '\n' || c == '\r') return true;
      if (line.size() == kMostLineBytes)
        origin_.fail(fmt::format("the line is over the limit of {} bytes", kMostLineBytes));
      line += c;
    }
    return !line.empty();
  }

  const Origin& origin() const { return origin_; }

 private:
  bool refill() {
    before_waiting_();
    ssize_t count = 0;
    do {
      count = read(STDIN_FILENO, buffer_.data(), buffer_.size());
    } while (count < 0 && errno == EINTR);
    if (count < 0) origin_.fail(std::generic_category().message(errno));
    at_ = 0;
    size_ = static_cast<std::size_t>(count);
    return count > 0;
  }

  std::function<void()> before_waiting_;
  Origin origin_{"standard input"};
  std::array<char, 1 << 14> buffer_{};
  std::size_t at_ = 0;
  std::size_t size_ = 0;
  char previous_ = 0;
};

}  // namespace

void answer_segments(const std::string& file, const LoadFlags& flags, const SegmentAnswer& answer) {
  const Workers workers(flags.threads);
  LoadedWorld loaded = WorldLoader(workers, flags.load_options()).load(file);
  log_warnings(loaded);
  loaded.setup.mobs.clear();
  loaded.setup.spawners.clear();
  const World world(loaded.setup);

  std::string out;
  const auto flush = [&] { print(std::exchange(out, {})); };
  InputLines lines(flush);
  try {
    for (std::string line; lines.next(line);) {
      line = as_utf8(std::move(line));
      const std::string_view text =
          formats::trimmed(std::string_view(line).substr(0, line.find('#')));
      if (text.empty()) continue;
      const std::array<Vec3, 2> ends = parse_segment(text, lines.origin());
      answer(world, ends[0], ends[1], out);
      out += '\n';
    }
  } catch (const InputError&) {
    flush();
    throw;
  }
  flush();
}

}  // namespace mobmind::app
