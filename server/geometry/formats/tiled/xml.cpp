// This file reshapes Tiled's XML as its JSON, so that one reader serves both.

#include <algorithm>
#include <pugixml.hpp>

#include "geometry/formats/common/document.h"
#include "geometry/formats/common/level_limits.h"
#include "geometry/formats/common/refusal.h"
#include "geometry/formats/common/scanning.h"

namespace mobmind::formats {

namespace {

// XML does not say which attributes are numbers, so these are known by name.
constexpr std::string_view kNumberAttributes[] = {"x",         "y",          "width",   "height",
                                                  "tilewidth", "tileheight", "offsetx", "offsety",
                                                  "rotation",  "id",         "gid",     "firstgid"};

Node& add_member(Node& parent, std::string_view key, decltype(Node::value) value) {
  return parent.children.emplace_back(
      Node{.value = std::move(value), .key = std::string(key), .line = parent.line});
}

void append(Node& parent, std::string_view list, Node item) {
  // The search starts from the back, since lists follow any number of attributes.
  const auto found =
      std::find_if(parent.children.rbegin(), parent.children.rend(),
                   [&](const Node& child) { return child.is<Node::List>() && child.key == list; });
  Node& items = found != parent.children.rend() ? *found : add_member(parent, list, Node::List{});
  items.children.push_back(std::move(item));
}

void add_outline(Node& object, std::string_view form, std::string_view points) {
  std::vector<double>& numbers = add_member(object, form, Node::List{}).packed;
  for (auto pair = take_word(points); !pair.empty(); pair = take_word(points)) {
    const std::size_t comma = pair.find(',');
    if (comma == std::string_view::npos) refuse("each point must be written as x,y");
    if (numbers.size() == 2 * kMaxFaceCorners) {
      refuse("more than the limit of {} points", kMaxFaceCorners);
    }
    numbers.push_back(finite_number(pair.substr(0, comma), "x"));
    numbers.push_back(finite_number(pair.substr(comma + 1), "y"));
  }
}

class Reshaper {
 public:
  explicit Reshaper(std::string_view text) : text_(text) {}

  // Offsets must not go back.
  std::uint32_t line_at(std::ptrdiff_t offset) {
    const std::size_t end =
        std::min<std::size_t>(std::max<std::ptrdiff_t>(offset, 0), text_.size());
    for (; offset_ < end; ++offset_) line_ += ends_line(text_, offset_) ? 1 : 0;
    return line_;
  }

  Node reshape(pugi::xml_node element, std::size_t depth) {
    Node value{.line = line_at(element.offset_debug())};
    if (depth > kMaxNesting) {
      throw InputFault(fmt::format("nesting is over the limit of {} levels", kMaxNesting),
                       value.line);
    }
    add_attributes(element, value);
    for (const pugi::xml_node child : element.children()) add_child(child, value, depth + 1);
    return value;
  }

 private:
  static bool has_number_type(pugi::xml_node property) {
    const std::string_view type = property.attribute("type").value();
    return type == "int" || type == "float" || type == "object";
  }

  static void add_attributes(pugi::xml_node element, Node& value) {
    for (const pugi::xml_attribute attribute : element.attributes()) {
      const std::string_view key = attribute.name();
      const bool is_number = std::ranges::count(kNumberAttributes, key) > 0 ||
                             (key == "value" && has_number_type(element));
      Node& member = add_member(value, key, std::string(attribute.value()));
      if (!is_number) continue;
      if (const auto number = try_number(trimmed(attribute.value()))) member.value = *number;
    }
  }

  void add_child(pugi::xml_node child, Node& value, std::size_t depth) {
    const std::string_view tag = child.name();
    const std::string_view parent = child.parent().name();
    if (parent == "template" || (parent == "tile" && tag == "objectgroup") || tag == "tileoffset" ||
        tag == "grid" || (parent == "tile" && tag == "image")) {
      value.children.push_back(reshape(child, depth));
      value.children.back().key = tag;
    } else if (tag == "layer" || tag == "objectgroup" || tag == "group") {
      Node layer = reshape(child, depth);
      add_member(layer, "type", std::string(tag == "layer" ? "tilelayer" : tag));
      append(value, "layers", std::move(layer));
    } else if (tag == "tileset" || tag == "tile" || tag == "object") {
      append(value, std::string(tag) + "s", reshape(child, depth));
    } else if (tag == "properties") {
      add_properties(child, value);
    } else if (tag == "data") {
      add_attributes(child, value);
      add_tiles(child, value);
    } else if (tag == "polygon" || tag == "polyline") {
      in_part(std::string(tag), line_at(child.offset_debug()),
              [&] { add_outline(value, tag, child.attribute("points").value()); });
    } else if (tag == "ellipse" || tag == "capsule" || tag == "point" || tag == "text") {
      add_member(value, tag, true);
    }
  }

  void add_properties(pugi::xml_node properties, Node& value) {
    for (const pugi::xml_node element : properties.children("property")) {
      Node property{.line = line_at(element.offset_debug())};
      add_attributes(element, property);
      // A text of several lines is the element's content.
      if (!property["value"]) add_member(property, "value", std::string(element.child_value()));
      append(value, "properties", std::move(property));
    }
  }

  // The element is a <data> or a <chunk>.
  void add_tiles(pugi::xml_node element, Node& value) {
    Node data{.value = Node::List{}, .key = "data", .line = line_at(element.offset_debug())};
    std::string text;
    for (const pugi::xml_node child : element.children()) {
      const std::string_view tag = child.name();
      if (tag == "chunk" && std::string_view(element.name()) == "data") {
        Node chunk{.line = line_at(child.offset_debug())};
        add_attributes(child, chunk);
        add_tiles(child, chunk);
        append(value, "chunks", std::move(chunk));
      } else if (tag == "tile") {
        data.packed.push_back(in_part("tile", line_at(child.offset_debug()), [&] {
          return finite_number(child.attribute("gid").as_string("0"), "`gid`");
        }));
      } else {
        text += child.value();
      }
    }
    if (!text.empty()) data.value = std::move(text);
    value.children.push_back(std::move(data));
  }

  std::string_view text_;
  std::size_t offset_ = 0;
  std::uint32_t line_ = 1;
};

}  // namespace

Node parse_tiled_xml(std::string_view text) {
  const auto is_item = [](char c) { return c == '<' || c == '='; };
  if (std::count_if(text.begin(), text.end(), is_item) > std::ptrdiff_t{kMaxDocumentValues}) {
    refuse("more than the limit of {} tags and attributes", kMaxDocumentValues);
  }
  pugi::xml_document document;
  Reshaper reshaper(text);
  const pugi::xml_parse_result result =
      document.load_buffer(text.data(), text.size(), pugi::parse_default, pugi::encoding_utf8);
  if (!result) {
    const bool at_end = static_cast<std::size_t>(result.offset) + 2 >= trimmed(text).size();
    throw InputFault(
        at_end ? "the XML is cut short" : "invalid XML: " + lower_case(result.description()),
        reshaper.line_at(result.offset));
  }
  Node root = reshaper.reshape(document.document_element(), 1);
  add_member(root, "type", std::string(document.document_element().name()));
  return root;
}

}  // namespace mobmind::formats
