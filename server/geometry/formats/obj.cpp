// This file reads Wavefront OBJ. The usual libraries read "1,5" as 1 and pass over a line that is
// cut short, and checking for that takes as much code as reading the two statements that matter.

#include <algorithm>

#include "core/input_error.h"
#include "core/text.h"
#include "geometry/formats/common/level_limits.h"
#include "geometry/formats/common/refusal.h"
#include "geometry/formats/common/scanning.h"
#include "geometry/formats/readers.h"

namespace mobmind::formats {

namespace {

// These statements concern looks, lines and points.
constexpr std::string_view kIgnored[] = {
    "vt",  "vn",    "vp",       "s",        "l",          "p",         "mtllib", "mg",
    "lod", "bevel", "c_interp", "d_interp", "shadow_obj", "trace_obj", "maplib", "usemap"};

std::size_t count_words(std::string_view text) {
  std::size_t count = 0;
  while (!take_word(text).empty()) ++count;
  return count;
}

std::string_view without_comment(std::string_view text) { return text.substr(0, text.find('#')); }

class ObjReader {
 public:
  ObjReader(std::string_view text, LevelBuilder& level)
      : text_(text), level_(level), axes_(file_to_world(level.spec(), false)) {}

  // Sizes come first, so that a limit refuses before memory is taken. Faces come last, since one
  // may name a vertex further down.
  void read() {
    for_each_statement(&ObjReader::count);
    if (triangles_ == 0) refuse("there are no faces: the file is cut short or is not an OBJ mesh");
    for_each_statement(&ObjReader::read_vertex);
    for_each_statement(&ObjReader::read_surface);
  }

 private:
  void for_each_statement(void (ObjReader::*visit)(std::string_view, std::string_view)) {
    Lines lines(text_);
    std::string joined;
    try {
      while (const auto line = lines.next()) {
        std::string_view rest = trimmed(*line);
        if (joined.empty()) line_ = lines.number();
        if (without_comment(rest).ends_with('\\') && !is_name_statement(rest)) {
          joined.append(rest.substr(0, rest.size() - 1)).push_back(' ');
          continue;
        }
        if (!joined.empty()) rest = joined.append(rest);
        const std::string_view keyword = take_word(rest);
        if (!keyword.empty() && keyword.front() != '#') (this->*visit)(keyword, rest);
        joined.clear();
      }
      if (!joined.empty()) refuse("the file is cut short after a backslash");
    } catch (const InputFault& refusal) {
      throw InputError(level_.name(), line_, refusal.what());
    }
  }

  // A backslash at the end of one of these belongs to a Windows path.
  static bool is_name_statement(std::string_view line) {
    return line.starts_with("mtllib") || line.starts_with("usemtl");
  }

  void count(std::string_view keyword, std::string_view rest) {
    if (keyword == "v") {
      ++vertices_;
    } else if (keyword == "f") {
      const std::size_t corners = count_words(without_comment(rest));
      if (corners < 3) refuse("a face needs 3 corners, but this has {}", corners);
      if (corners > kMaxFaceCorners) {
        refuse("a face has {} corners, over the limit of {}", corners, kMaxFaceCorners);
      }
      triangles_ += corners - 2;
    } else if (keyword == "surf") {
      refuse("free-form surfaces are not supported; export polygons");
    } else if (keyword.find('\0') != std::string_view::npos) {
      refuse("this is binary data, not the text of an OBJ mesh");
    } else if (keyword == "V" || keyword == "F" || keyword.starts_with("v,") ||
               keyword.starts_with("f,")) {
      refuse("expected `v` or `f` and a space, not {}", quote(keyword));
    }
    level_.expect(vertices_, triangles_);
  }

  void read_vertex(std::string_view keyword, std::string_view rest) {
    if (keyword != "v") return;
    rest = without_comment(rest);
    glm::dvec3 at{0};
    at.x = finite_number(take_word(rest), "the vertex's x");
    at.y = finite_number(take_word(rest), "the vertex's y");
    at.z = finite_number(take_word(rest), "the vertex's z");
    // A weight or a colour may follow. Anything else means that two lines ran together.
    for (auto word = take_word(rest); !word.empty(); word = take_word(rest)) {
      finite_number(word, "the vertex's weight or colour");
    }
    level_.add_vertex(axes_ * at);
  }

  void read_surface(std::string_view keyword, std::string_view rest) {
    if (keyword == "v") {
      ++vertices_above_;
    } else if (keyword == "f") {
      read_face(without_comment(rest));
    } else if (keyword == "o") {
      object_ = level_.layers_matching(trimmed(rest));
      group_ = 0;
    } else if (keyword == "g") {
      group_ = level_.layers_matching(trimmed(rest));
      while (!rest.empty()) group_ |= level_.layers_matching(take_word(rest));
    } else if (keyword == "usemtl") {
      material_ = level_.layers_matching(trimmed(rest));
    } else if (!warned_ && std::count(std::begin(kIgnored), std::end(kIgnored), keyword) == 0) {
      level_.warn(fmt::format("unknown statements such as {} are skipped", quote(keyword)), line_);
      warned_ = true;
    }
  }

  void read_face(std::string_view rest) {
    corners_.clear();
    for (auto word = take_word(rest); !word.empty(); word = take_word(rest)) {
      const std::int64_t index = whole_number(word.substr(0, word.find('/')), "the vertex index");
      const std::int64_t found = index < 0 ? vertices_above_ + index : index - 1;
      if (found < 0 || found >= static_cast<std::int64_t>(vertices_)) {
        refuse("the face names vertex {}, but vertices run from 1 to {}", index,
               index < 0 ? static_cast<std::size_t>(vertices_above_) : vertices_);
      }
      corners_.push_back(static_cast<std::uint32_t>(found));
    }
    if (clockwise_) std::reverse(corners_.begin() + 1, corners_.end());
    level_.add_face(corners_, LevelBuilder::first_layer(object_ | group_ | material_));
  }

  std::string_view text_;
  LevelBuilder& level_;
  glm::dmat3 axes_;
  // Unity's front faces run clockwise. Unreal's already run our way once its axes are swapped.
  bool clockwise_ = level_.spec().preset == ExportPreset::unity;
  std::size_t line_ = 0;
  std::size_t vertices_ = 0;
  std::size_t triangles_ = 0;
  std::int64_t vertices_above_ = 0;
  LayerMask object_ = 0;
  LayerMask group_ = 0;
  LayerMask material_ = 0;
  bool warned_ = false;
  std::vector<std::uint32_t> corners_;
};

}  // namespace

void read_obj(std::string_view text, LevelBuilder& level) { ObjReader(text, level).read(); }

}  // namespace mobmind::formats
