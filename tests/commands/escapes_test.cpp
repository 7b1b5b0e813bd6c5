#include "core/base/escapes.hpp"

#include <catch2/catch_test_macros.hpp>
#include <string>

#include "core/diagnose/kernel_name.hpp"
#include "core/io/binary_files.hpp"
#include "core/io/table.hpp"

namespace rooftile {
namespace {

TEST_CASE("A terminal gets no control character, however it is spelt") {
  CHECK(escape_control_chars("µ 行\U0001F600\ta\r\n") == "µ 行\U0001F600\ta\r\n");
  CHECK(escape_control_chars("\x1b[2J\r\u009b\u200f") == R"(\u001b[2J\u000d\u009b\u200f)");
  CHECK(escape_control_chars("a\n\tb", true) == R"(a\u000a\u0009b)");
  CHECK(escape_control_chars("\x9b \xc0\x9b \xed\xa0\x80 \xe2\x80") ==
        R"(\x9b \xc0\x9b \xed\xa0\x80 \xe2\x80)");
  CHECK(short_kernel_name("add\u200f\n") == R"(add\u200f\u000a)");
}

TEST_CASE("A shell gets one word") {
  CHECK(shell_word("a/b-1.csv") == "a/b-1.csv");
  CHECK(shell_word("") == "''");
  CHECK(shell_word("=ls") == "'=ls'");
  CHECK(shell_word("it's $(µ)") == R"('it'\''s $(µ)')");
  CHECK(shell_word("a\n'\x1b") == R"($'a\012\047\033')");
  CHECK(shell_path("-o x") == "'./-o x'");
  CHECK(shell_path("-") == "-");
  CHECK(advice_for_file("", "a RESULTS.db $(b).ncu-rep").find("--import 'a RESULTS.db $(b).ncu-rep' --csv") !=
        std::string::npos);
}

TEST_CASE("A comment stays one, and declares nothing") {
  CHECK(comment_text("Xeon(R) 8480+ @ 2.0, PCIe/SXM") == "Xeon(R) 8480+ @ 2.0, PCIe/SXM");
  CHECK(comment_text("coding: utf-7 coding=x\n */ \"\"\"\\") == "coding? utf-7 coding?x? ?/ \"\"\"?");
}

TEST_CASE("Markdown shows a name as it is") {
  CHECK(markdown_text("    - <b>\nWWW.a.b\u200f") == R"(\- \<b\> WWW\.a.b\\u200f)");
  CHECK(markdown_text("12. a") == R"(12\. a)");
  CHECK(markdown_text("-12.5 us") == "-12.5 us");
}

TEST_CASE("A spreadsheet runs no cell, and we read each back as it was") {
  const Cells row{"=1+1", "@a", "-2+3", "+x;=y", "a\n-b", "-1", "-1.5e-3", "-", "a-b", "'tis"};
  std::string csv;
  append_csv_row(csv, row);
  CHECK(csv == "'=1+1,'@a,'-2+3,'+x;'=y,\"a\n'-b\",-1,-1.5e-3,-,a-b,'tis\n");
  Cells read;
  CHECK(split_record(csv, ',', read));
  CHECK(read == row);
}

}  // namespace
}  // namespace rooftile
