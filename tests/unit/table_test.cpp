#include "table/table.hpp"

#include <doctest/doctest.h>
#include <fmt/core.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <random>

#include "table/marks.hpp"
#include "table/term_text.hpp"

using namespace ensue;

namespace {

// The table with each cell read as any value, or the message that refuses it.
std::string table_read(const std::string& text, const TableHints& hints = {2}) {
  Sources sources;
  sources.add("memory.csv", text);
  const Sorts sorts;
  Terms terms;
  try {
    Table table(sources, "memory.csv", {}, hints);
    std::string result;
    for (const std::string& name : table.names()) result += name + " ";
    while (table.next()) {
      result += "/ ";
      for (std::size_t i = 0; i < table.names().size(); ++i) {
        result += terms.text(table.value(i, Sorts::anything, sorts, terms)) + " ";
      }
    }
    return result;
  } catch (const Error& error) {
    return error.what();
  }
}

struct OneCell {
  explicit OneCell(const std::string& cell)
      : table((sources.add("memory.csv", "id,x\n1," + cell + "\n"), sources), "memory.csv") {
    table.next();
  }

  Sources sources;
  Table table;
};

}  // namespace

TEST_CASE("table: it reads the same however it was saved") {
  for (const std::string text : {
           "t,x,who\n0,1234.5,ann\n1,-3,bob\n",
           "\xEF\xBB\xBFt,x,who\r\n0,1234.5,ann\r\n1,-3,bob\r\n",
           "t,x,who\r0,1234.5,ann\r1,-3,bob\r",
           "t,x,who\r\r\n0,1234.5,ann\r\r\n1,-3,bob",
           "t\tx\twho\n0\t1234.5\tann\n1\t-3\tbob\n",
           "t;x;who\n0;1234,5;ann\n1;-3,0;bob\n",
           "sep=;\nt;x;who\n0;1.234,5;ann\n1;\u22123;bob\n",
           "t;x;who\n0;1\u00A0234,5;ann\n1;-3;bob\n",
           "t,x,who\n0,\"1,234.5\",ann\n+1,-3E0,bob\n",
           " t , x , who \n 0 , 1234.5 , ann \n1, -3, bob\n",
           "t   x       who\n0   1234.5  ann \n1 -3 bob\n",
           "t x who\n0,0 1234,5 ann\n1,0 -3,0 bob\n",
           "\"t\",\"x\",\"who\"\n\"0\",\"1234.5\",\"ann\"\n\"1\",\"-3\",\"bob\"\n",
           "\nt,x,who\n\n0,1234.5,ann\n  \n1,-3,bob\n,,\n,,\n\n",
           "My data\nt,x,who\n0,1234.5,ann\n1,-3,bob\n",
           "My data,,\nRows,2,\n,,\nt,x,who\n0,1234.5,ann\n1,-3,bob\n",
           "Taken on Monday, by Ann, at home\n\nt,x,who\n0,1234.5,ann\n1,-3,bob\n",
           "t,x,who,\n0,1234.5,ann,\n1,-3,bob,\n",
           "t,x,who\n0,1234.5,ann,\n1,-3,bob,\n",
           ",t,x,who\n0,0,1234.5,ann\n1,1,-3,bob\n",
           "# t x who\n0 1.2345e3 ann\n# a remark\n1 -3 bob\n",
           "# a, b, c\nt,x,who\n0,1234.5,ann\n1,-3,bob\n",
       }) {
    CAPTURE(text);
    CHECK(table_read(text) == "t x who / 0 1234.5 ann / 1 -3 bob ");
  }
}

TEST_CASE("table: cells are names and compounds too") {
  CHECK(table_read("a,road(x,y)\nprice(home, 2.0),\"f(g(a),`b c`)\"\n") ==
        "a road(x,y) / price(home,2) f(g(a),`b c`) ");
  CHECK(table_read("a,b\nAnn (nurse),\"say \"\"hi\"\"\"\n,input(a)|told(b)\n") ==
        "a b / `Ann (nurse)` `say \"hi\"` / unknown input(a)|told(b) ");
  CHECK(table_read("name\nAnn Lee\nBob Ray\n", {1}) == "name / `Ann Lee` / `Bob Ray` ");
  CHECK(table_read("a,b\ne\u0301,\u00E9\n") == "a b / \u00E9 \u00E9 ");
  Terms terms;
  CHECK(terms.text(term_from_text("f([1.0,a],[])", terms, Numbers::as_written)) == "f([1.0,a],[])");
  CHECK(terms.arguments(term_from_text("f(`a`b`,`c d`)", terms))[0] == terms.name("a`b"));
}

TEST_CASE("table: the other numbers say what a mark means") {
  CHECK(table_read("a;b\n1,234;2\n") == "a b / 1.234 2 ");
  CHECK(table_read("a;b\n1.234;2\n") == "a b / 1.234 2 ");
  CHECK(table_read("a;b\n1.234;2.000,5\n") == "a b / 1234 2000.5 ");
  CHECK(table_read("a\tb\n1,234\t0,5\n") == "a b / 1.234 0.5 ");
  CHECK(table_read("a;b\n1.234;0,5\n") == "row 2, column `a`: `1.234` may mean 1.234 or 1234");
  CHECK(table_read("a,b\n\"1,234\",2\n") == "row 2, column `a`: `1,234` may mean 1.234 or 1234");
}

TEST_CASE("table: what cannot be read is refused with its cause") {
  CHECK(table_read("") == "this table is empty: it has not even a header");
  CHECK(table_read("1,2\n3,4\n").starts_with("the table has no header"));
  CHECK(table_read("ann,1\nbob,n/a\ncy,2\n").starts_with("the table has no header"));
  CHECK(table_read("who,age\nann,3\n\nbob,old\ncy,7\n").starts_with("this row may be the header"));
  CHECK(table_read("People\n\nname\nann\n", {1}).starts_with("this line may be a title"));
  CHECK(table_read("People\n\nname\nann\n", {1, {"name"}}) == "name / ann ");
  const std::string notes = "Project,Pilot\nAuthor,Kim\n";
  CHECK(table_read(notes + "name,town\nann,oslo\n", {1, {"name"}}).starts_with("this row may be"));
  CHECK(table_read(",age\n101,30\n205,41\n", {1}).starts_with("the first column has no name"));
  const auto reads_as = [](const std::string& text, const std::string& clean,
                           const TableHints& hints) {
    CHECK(table_read(text, hints) == table_read(clean, hints));
    CHECK(table_read(text, hints).find("/ ann") != std::string::npos);
  };
  reads_as(notes + "from,to\nann,bob\n", "from,to\nann,bob\n", {2, {"from", "to"}});
  reads_as("Study,Pilot\nYear,2024\n\nname,score\nann,1\n", "name,score\nann,1\n", {2});
  reads_as("patient,Na,K\nann,140,4\n", "patient;Na;K\nann;140;4\n", {1});
  reads_as("\"\",\"age\"\n\"ann\",30\n", "name,age\nann,30\n", {1, {"name"}});
  reads_as(",age\nann,30\n", "name,age\nann,30\n", {2, {"age"}});
  reads_as(",who\n1,ann\n2,bob\n", "who\nann\nbob\n", {1});
  reads_as(",name\nx,ann\n", "name\nann\n", {1, {"name"}});
  CHECK(table_read("a,b\n1,2\n3\n") == "row 3 has 1 cell, but the header has 2");
  CHECK(table_read("a,b\n1,2,5\n3,4,5\n") == "row 2 has 3 cells, but the header has 2");
  CHECK(table_read("a,b\n1,\"x\ny\"\n1,\"2\n") == "row 4: this quote is never closed");
  CHECK(table_read("a,b\n1,caf\xE9\n") == "row 2, column `b`: this text is not UTF-8");
  CHECK(table_read("\xFF\xFEt") == "this file is in UTF-16");
}

TEST_CASE("table: a bad cell is never a number or a truth") {
  for (const std::string cell : {"abc", "1.2.3", "12kg", "-", "NaN", "inf", "1e999", "0x10", "1 2",
                                 "#DIV/0!", "(3)", "3-", "+-3", "5%", "1e"}) {
    CAPTURE(cell);
    CHECK_THROWS_AS(OneCell(cell).table.number(1), Error);
    CHECK_THROWS_AS(OneCell(cell).table.truth(1), Error);
  }
  CHECK_THROWS_WITH(OneCell("2").table.truth(1),
                    "row 2, column `x`: `2` is neither true nor false");
  CHECK(OneCell("TRUE").table.truth(1).is_true());
  CHECK(OneCell("0.0").table.truth(1).is_false());
  CHECK(OneCell("").table.number(1) == Value());
  CHECK(OneCell("NA").table.number(1) == Value());
  CHECK(OneCell(".5").table.number(1) == Value::real(0.5));
  CHECK(OneCell("0.30000000000000004").table.number(1) == Value::real(0.1 + 0.2));
  CHECK(OneCell("0.30000000000000004").table.time(1) == Time(3, 10));
  CHECK(OneCell("9007199254740993").table.number(1) == Value::integer(9007199254740993));
}

TEST_CASE("table: a cell must lie in its sort") {
  Sorts sorts;
  Terms terms;
  const SortId people = sorts.list("Person", std::array{terms.name("anna"), terms.name("007")});
  CHECK(OneCell("007").table.value(1, people, sorts, terms) == terms.name("007"));
  CHECK_THROWS_WITH(OneCell("2.5").table.value(1, Sorts::integers, sorts, terms),
                    "row 2, column `x`: `2.5` is not a whole number");
  OneCell misspelt("anma");
  try {
    misspelt.table.value(1, people, sorts, terms);
    FAIL("it was accepted");
  } catch (const Error& error) {
    const Diagnostic& diagnostic = error.diagnostics().front();
    CHECK(diagnostic.message == "row 2, column `x`: `anma` is not in the sort `Person`");
    CHECK(diagnostic.suggestion == "did you mean `anna`?");
    CHECK(misspelt.sources.text(diagnostic.span) == "anma");
  }
}

TEST_CASE("table: rows may cross the blocks in which a file is read") {
  const std::filesystem::path path =
      std::filesystem::temp_directory_path() / ("ensue-" + std::to_string(getpid()) + ".csv");
  constexpr std::int64_t rows = 40'000;
  {
    std::ofstream file(path, std::ios::binary);
    file << "n,note,twice\r\n";
    for (std::int64_t n = 0; n < rows; ++n) {
      const std::string note = n == 500 ? std::string(300'000, 'x') : n % 7 == 0 ? "\"a,b\"" : "c";
      file << n << ',' << note << ',' << 2 * n << "\r\n";
    }
  }
  Sources sources;
  Table table(sources, path);
  std::int64_t right = 0;
  for (std::int64_t n = 0; table.next(); ++n) {
    right += static_cast<int>(table.number(0) == Value::integer(n) &&
                              table.number(2) == Value::integer(2 * n) &&
                              table.line() == static_cast<std::size_t>(n) + 2);
  }
  std::filesystem::remove(path);
  CHECK(right == rows);
}

TEST_CASE("table: rows of any shape read the same in whatever way they are split") {
  std::mt19937 random(1);
  const auto one_in = [&](unsigned n) { return random() % n == 0; };
  for (int round = 0; round < 200; ++round) {
    const std::string separator(1, ",;\t "[round % 4]);
    const std::string ending = one_in(2) ? "\n" : "\r\n";
    const unsigned rarity = one_in(2) ? 5 : 300;
    std::string text = fmt::format("a{0}b{0}c{1}", separator, ending);
    std::string expected = "a b c ";
    for (int row = 0; row < 400; ++row) {
      if (row > 0 && one_in(rarity))
        text += fmt::format("{}{}", one_in(2) ? "# note" : std::string(2, separator[0]), ending);
      expected += "/ ";
      for (int column = 0; column < 3; ++column) {
        const std::string cell = std::to_string(round % 3 == 0 ? 7 : random() >> random() % 32);
        text += (one_in(rarity) ? '"' + cell + '"' : cell) + (one_in(rarity) ? " " : "");
        text += column < 2 ? separator : ending;
        expected += cell + " ";
      }
    }
    REQUIRE(table_read(text) == expected);

    const std::size_t size = text.size();
    const auto listed_by = [&](auto* list) {
      std::vector<std::uint32_t> places(size + (2 * mark_stride));
      std::string letters(places.size(), ' ');
      text.resize(size + mark_stride);
      places.resize(
          list(text.data(), 3, size, separator[0], {places.data(), letters.data(), size}));
      return std::pair(places, letters.substr(0, places.size()));
    };
    REQUIRE((listed_by(list_marks) == listed_by(list_marks_singly)));
  }
}

TEST_CASE("table: the fast ways to read a number agree with the library's") {
  std::mt19937 random(1);
  const std::string letters = "00112233445566778899...--,e/:\x80\xB9";
  int numbers = 0;
  for (int i = 0; i < 50'000; ++i) {
    std::string buffer(20, ' ');
    for (char& c : buffer) c = letters[random() % letters.size()];
    const std::string_view text(buffer.data(), random() % 11);
    const std::optional<Decimal> fast = padded_decimal(text, '.');
    const std::optional<Value> slow =
        text.find('e') == std::string_view::npos ? plain_number(text) : std::nullopt;
    numbers += fast ? 1 : 0;
    if ((fast ? fast->value() : Value()) != (slow ? canonical(*slow) : Value())) {
      FAIL(std::string(text));
    }
  }
  CHECK(numbers > 5'000);
}
