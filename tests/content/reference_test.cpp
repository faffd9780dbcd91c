// With MOBMIND_UPDATE_DOCS=1, the first two tests rewrite what is generated instead of failing.

#include "content/schema/reference.h"

#include <fstream>

#include "content/scenarios/expectation_reader.h"
#include "content/schema/json_schema.h"
#include "content/toml/toml_file.h"
#include "content/world_test.h"

namespace mobmind::content {
namespace {

std::filesystem::path page(const char* name) { return testing::source_dir() / "docs" / name; }
std::string text_of(const char* name) { return read_text_file(page(name), 1 << 20); }

TEST(Reference, ListsEveryKeyAsItIsRead) {
  const std::string written = text_of("world-files.md");
  std::string fresh = written;
  for (const ReferenceTable& table : key_reference()) {
    const std::string mark = "<!-- keys: " + table.name + " -->\n\n";
    ASSERT_NE(fresh.find(mark), std::string::npos) << mark;
    const std::size_t begin = fresh.find(mark) + mark.size();
    fresh.replace(begin, fresh.find("\n<!-- end -->", begin) - begin,
                  "| Key | Default | Unit | Values | Meaning |\n|---|---|---|---|---|\n" +
                      rows_of(table.keys));
  }
  if (std::getenv("MOBMIND_UPDATE_DOCS") != nullptr) {
    std::ofstream(page("world-files.md")) << fresh;
  } else {
    EXPECT_EQ(written, fresh) << "run this test with MOBMIND_UPDATE_DOCS=1";
  }
}

TEST(Reference, TheJsonSchemaIsCurrent) {
  const std::filesystem::path file = testing::source_dir() / "worlds" / "world.schema.json";
  const std::string fresh = world_json_schema();
  if (std::getenv("MOBMIND_UPDATE_DOCS") != nullptr) {
    std::ofstream(file) << fresh;
  } else {
    EXPECT_TRUE(read_text_file(file, 1 << 20) == fresh)
        << "run this test with MOBMIND_UPDATE_DOCS=1";
  }
}

TEST(Reference, TheCookbookQuotesTheScenariosThatItLinks) {
  const std::string text = text_of("cookbook.md");
  const auto between = [&](std::size_t from, std::string_view open, std::string_view close) {
    const std::size_t begin = text.find(open, from) + open.size();
    return text.substr(begin, text.find(close, begin) - begin);
  };
  int quoted = 0;
  for (std::size_t at = text.find("```toml"); at != std::string::npos;
       at = text.find("```toml", at + 1), ++quoted) {
    const std::string link = between(text.rfind("\n### ", at), "](", ")");
    EXPECT_TRUE(contains(text_of(link.c_str()), between(at, "```toml\n", "```"))) << link;
  }
  EXPECT_GT(quoted, 0);
}

void expect_rows(const std::string& text, const std::vector<Signature>& signatures) {
  for (const Signature& signature : signatures) {
    const std::string start = "\n| `" + std::string(signature.name) + "` |";
    const std::size_t begin = text.find(start);
    ASSERT_NE(begin, std::string::npos) << start;
    const std::string row =
        text.substr(begin, text.find('\n', begin + 1) - begin).substr(start.size());
    for (std::size_t at = 0; at < signature.fields.size();) {
      const std::size_t end = std::min(signature.fields.find(',', at), signature.fields.size());
      const std::string field(signature.fields.substr(at, end - at));
      EXPECT_TRUE(!is_key_of_files(field) || contains(row, "`" + field + "`")) << start << field;
      at = end + 2;
    }
  }
}

TEST(Reference, ListsEveryScriptCommandWithItsKeys) {
  const std::string text = text_of("world-files.md");
  expect_rows(text.substr(text.find("\n## Script")), script_signatures());
}

TEST(Reference, ListsEveryEventWithItsKeys) {
  const std::string text = text_of("commands.md");
  expect_rows(text.substr(text.find("\n## Events")), event_signatures());
}

}  // namespace
}  // namespace mobmind::content
