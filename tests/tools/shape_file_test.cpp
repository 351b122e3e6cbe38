#include "tools/harness/shape_file.hpp"

#include <algorithm>
#include <fstream>
#include <random>

#include "tests/support/catch.hpp"
#include "tests/support/temporary_folder.hpp"
#include "tools/harness/text.hpp"

using namespace switchblas;
using namespace switchblas::harness;
using namespace std::string_literals;

namespace {

const std::string kHeader = "suite,type,layout,m,n,k,batch\n";

// Its shapes in words, or the message that refuses it.
std::string readingOf(const std::string& text, const ShapeReading& how = {}) try {
  std::string reading;
  for (const Shape& shape : parseShapes(text, "s.csv", how)) {
    reading += shape.suite + ": " + toString(shape) + ". ";
  }
  return reading;
} catch (const std::runtime_error& error) {
  return error.what();
}

std::string asUtf16(const std::string& text) {
  std::string bytes = "\xFF\xFE";
  for (const char c : text) bytes += {c, '\0'};
  return bytes;
}

}  // namespace

TEST_CASE("Shape files read the same however they were saved", "[tools]") {
  const std::string row = "a,bf16,TN,4096,16,1024,2";
  const std::string text = GENERATE_COPY(
      kHeader + row, "\xEF\xBB\xBF" + kHeader + row + "\r\n", asUtf16(kHeader + row),
      "suite,type,layout,m,n,k,batch\r" + row + "\r",
      "My shapes, \"draft\n\n" + kHeader + "\n,,,,,,\n# a note\n" + row + ",,\n" + kHeader,
      "suite,dtype,layout,m,n,k,Batch count\na,bf16,TN,4.096E+03,1.600e1,1024,2"s,
      "sep=;\nSuite;TYPE;Layout;M;N;K;Batch;\na;BF16;tn;4096,0;16;1024;2\n"s,
      "k\tn\tm\tnote\tbatch\tlayout\ttype\tsuite\n1024\t16\t4096\t\t2\tTN\tbf16\ta"s,
      "m,n,k,batch,suite,type,layout,note\n \"4,096\", 16.0 ,1024,2,a,bf16,TN,\"two\nlines\""s);
  INFO(text);
  CHECK(readingOf(text) == "a: bf16 TN 4096x16x1024 batch 2. ");
}

TEST_CASE("A bad shape file is refused with its line and the cause", "[tools]") {
  using Pair = std::pair<std::string, std::string>;
  const auto example = GENERATE(
      Pair{"", "s.csv: no header line"}, Pair{"1,2,3\n", "s.csv: no header line"},
      Pair{kHeader, "s.csv: no shapes"}, Pair{"PK\3\4\0"s, "s.csv: not a text file"},
      Pair{"m,n,k,transa,transb\n", "s.csv:1: give transa and transb as one column"},
      Pair{"m,n,k,m\n", "s.csv:1: two columns are called m"},
      Pair{kHeader + "a,fp4,TN,1,1,1,1", "s.csv:2: type is 'fp4'; expected f32,"},
      Pair{kHeader + "a,fp8,NN,1,1,1,1", "s.csv:2: layout is 'NN'; expected TN for FP8"},
      Pair{std::string("type,m,n,k,precision\nbf16,1,1,1,fast_sums"),
           "s.csv:2: precision is 'fast_sums'"},
      Pair{kHeader + "\r\n\r\na,f32,XN,1,1,1,1", "s.csv:4: layout is 'XN'"},
      Pair{kHeader + "a,f32,NN,0,1,1,1", "s.csv:2: m is '0'"},
      Pair{kHeader + "a,f32,NN,1,-1,1,1", "s.csv:2: n is '-1'"},
      Pair{kHeader + "a,f32,NN,1,1,,1", "s.csv:2: k is missing"},
      Pair{kHeader + "a,f32,NN,4.096,1,1,1", "s.csv:2: m is '4.096'"},
      Pair{kHeader + "a,f32,NN,1.05E+06,1,1,1", "s.csv:2: m is '1.05E+06'"},
      Pair{kHeader + "a,f32,NN,1,1,1,99999999999999999999", "s.csv:2: batch is '9999"},
      Pair{kHeader + "a,f32,NN,4,096,1,1,1", "s.csv:2: the row has 8 cells"},
      Pair{kHeader + "a,f32,NN,1,1,40", "s.csv:2: the row has 6 cells"},
      Pair{kHeader + "\"a,f32,NN,1,1,1,1", "s.csv:2: a quote is never closed"},
      Pair{"m,n,k,type,output\n1,1,1,f16,bf16", "s.csv:2: output is 'bf16'; expected f16 or f32"},
      Pair{kHeader + "a,f32,CN,1,1,1,1", "s.csv:2: layout is 'CN'"},
      Pair{kHeader + "a,bf16,TN,1,9..8,1,1", "s.csv:2: n is '9..8'"},
      Pair{kHeader + "a,bf16,TN,1,0..8,1,1", "s.csv:2: n is '0..8'"},
      Pair{kHeader + "a,c32,TN,1,1..8,1,1", "s.csv:2: type is 'c32'"},
      Pair{kHeader + "a,f32,TN,1,1..8,1,2000000", "s.csv:2: batch is '2000000'"},
      Pair{kHeader + "a,fp8_blk,TN,16,16,16,2", "s.csv:2: batch is '2'"},
      Pair{"m,n,k,align_a\n1,1,1,12", "s.csv:2: align_a is '12'"},
      Pair{"# switchblas recording, format 3\n", "s.csv:1: this recording has a newer format"});
  CHECK(readingOf(example.first).substr(0, example.second.size()) == example.second);
}

TEST_CASE("A recording gives back the whole problem", "[tools]") {
  const std::vector<Shape> shapes = parseShapes(
      "# switchblas recording, format 1\n"
      "suite,type,layout,m,n,k,batch,output,precision,align_a,align_b,align_c,pointer_arrays,"
      "scratch_limit\n"
      "recorded,f16,NT,64,32,16,3,f32,native,2,16,8,0,4096\n"
      "recorded,tf32,NN,8,8,8,5,f32,tf32,4,4,4,1,0\n",
      "recording");
  REQUIRE(shapes.size() == 2);
  CHECK(toString(shapes[0].problem) == "f16->f32 NT 64x32x16 batch 3 native aligned 2/16/8");
  CHECK(shapes[0].problem.scratchLimit == 4096);
  CHECK(toString(shapes[1].problem) == "tf32 NN 8x8x8 batch 5 pointer arrays");
  CHECK(shapes[1].problem.scratchLimit == 0);
}

TEST_CASE("Shape files describe complex and grouped calls", "[tools][complex][grouped]") {
  const std::vector<Shape> shapes =
      parseShapes(kHeader + "a,C64,cn,10,20,30,1\nb,bf16,TN,4096,1..512,2048,64", "s.csv");
  REQUIRE(shapes.size() == 2);
  CHECK(toString(shapes[0]) == "c64 CN 10x20x30");
  CHECK(shapes[0].problem.layout == Layout::tn);
  CHECK(flopsOf(shapes[0]) == 8 * 10 * 20 * 30);
  CHECK(toString(shapes[1]) == "bf16 TN 4096x1..512x2048 groups 64");
  CHECK(std::abs(flopsOf(shapes[1]) / flopsOf(shapes[1].problem) - 1) < 0.04);
  for (int group = 0; group < 64; ++group) {
    const int64_t n = shapes[1].spread.columnsOf(group);
    CHECK((n >= 1 && n <= 512));
  }
}

TEST_CASE("Shape files describe block scales and FP8 output", "[tools][fp8]") {
  const std::vector<Shape> shapes =
      parseShapes(kHeader + "a,FP8_Vec,TN,16,32,48,1\nb,fp8_out,TN,16,32,48,1", "s.csv");
  REQUIRE(shapes.size() == 2);
  CHECK(shapes[0].problem.scaling == Scaling::blocks);
  CHECK(toString(shapes[1]) == "fp8_out TN 16x32x48");
  CHECK(shapes[1].problem.input == DataType::e4m3);
}

TEST_CASE("Types may have the names that frameworks give them", "[tools]") {
  using Pair = std::pair<std::string, std::string>;
  const auto [cells, type] =
      GENERATE(Pair{"float16,", "f16"}, Pair{"Half,float32", "f16->f32"},
               Pair{"torch.bfloat16,", "bf16"}, Pair{"np.float64,", "f64"}, Pair{"FP32,", "f32"},
               Pair{"torch.int8,torch.int32", "i8"}, Pair{"complex64,", "c32"}, Pair{"c64,", "c64"},
               Pair{"torch.float8_e4m3fn,half", "fp8->f16"}, Pair{"CUDA_R_16BF,", "bf16"});
  CHECK(readingOf("m,n,k,layout,dtype,output\n16,16,16,TN," + cells) ==
        ": " + type + " TN 16x16x16. ");
}

TEST_CASE("A row-major row becomes the product of its transposes", "[tools]") {
  using Pair = std::pair<std::string, std::string>;
  const auto [text, shape] =
      GENERATE(Pair{"M,K,N\n16,32,64", "f32 NN 64x16x32"},
               Pair{"m,n,k,layout,align_a\n16,64,32,NT,4", "f32 TN 64x16x32 aligned 16/4/16"},
               Pair{"m,n,k,layout,type\n16,64,32,CN,c32", "c32 NC 64x16x32"},
               Pair{"m,n,k,type,scaling\n16,64,32,e4m3_e5m2,squares_of_b",
                    "e5m2_e4m3 TN 64x16x32 scaling squares_of_a"},
               Pair{"m,n,k,batch\n1..9,64,32,4", "f32 NN 64x1..9x32 groups 4"},
               Pair{"# switchblas recording, format 2\nm,n,k\n16,64,32", "f32 NN 16x64x32"},
               Pair{"GemmTunableOp_float_NN,nn_16_64_32\n", "f32 NN 16x64x32"});
  CHECK(readingOf(text, {Order::rowMajor}).ends_with(": " + shape + ". "));
  CHECK(readingOf("m,n,k\nx,1,1", {Order::rowMajor}).ends_with("swapped m with n, and A with B)"));
}

TEST_CASE("A shape file says what was assumed, and what was left out", "[tools]") {
  const auto notesOn = [](const std::string& text, Order order) {
    std::string notes;
    parseShapes(text, "s.csv", {order, [&](const std::string& note) { notes += note; }});
    return notes;
  };
  CHECK(notesOn("M,K,N\n1,2,3", Order::columnMajor).ends_with("add --row-major"));
  CHECK(notesOn("M,K,N\n1,2,3", Order::rowMajor).empty());
  CHECK(notesOn("m,n,k,layout\n1,2,3,NN", Order::columnMajor).empty());
  CHECK(notesOn("m,n,k\n1,2,3\n#REF!,2,3", Order::rowMajor) == "s.csv: left out the row #REF!,2,3");
  CHECK(notesOn("hipblaslt-bench -m 1 -n 2 -k 3\n", Order::rowMajor).ends_with("not apply to it"));
}

TEST_CASE("A recording's name stands for those of its ranks too", "[tools]") {
  const test::TemporaryFolder folder;
  const auto record = [&](const std::string& name, const std::string& rows) {
    std::ofstream(folder / name) << "# switchblas recording, format 2\nm,n,k\n" << rows;
  };
  const auto sizesOfRun = [&] {
    std::vector<int64_t> sizes;
    for (const Shape& shape : readShapeFile(folder / "run.csv")) sizes.push_back(shape.problem.m);
    return sizes;
  };
  record("run.rank0.csv", "");
  CHECK_THROWS_AS(sizesOfRun(), std::runtime_error);
  record("run.rank10.csv", "10,1,1\n");
  record("run.rank2.csv", "2,1,1\n");
  for (const char* other : {"run.rank.csv", "run.rank1.log", "run.rank1b.csv", "rerun.rank1.csv"}) {
    record(other, "99,1,1\n");
  }
  CHECK(sizesOfRun() == std::vector<int64_t>{2, 10});
  record("run.csv", "7,1,1\n");
  CHECK(sizesOfRun() == std::vector<int64_t>{7, 2, 10});
  std::ofstream(folder / "run.csv") << "m,n,k\n7,1,1\n";
  CHECK(sizesOfRun() == std::vector<int64_t>{7});
}

TEST_CASE("The shipped suite is readable, and other paths are refused by name", "[tools]") {
  CHECK(readShapeFile("bench/shapes.csv").size() >= 330);
  CHECK(readShapeFile("bench/fp8_modes.csv").size() == 64);
  CHECK_THROWS_AS(readShapeFile("bench"), std::runtime_error);
  CHECK_THROWS_AS(readShapeFile("bench/none.csv"), std::runtime_error);
}

TEST_CASE("A damaged shape file gives valid shapes or a message", "[tools]") {
  const std::string clean = kHeader + "a,bf16,TN,4096,16,1024,2\n\"b\",i8,NN,\"1,000\",7,9,1\n";
  std::mt19937 random(3);
  int refused = 0;
  int invalid = 0;
  for (int trial = 0; trial < 5000; ++trial) {
    std::string text = clean;
    for (int edit = 0; edit <= trial % 3; ++edit) {
      const auto byte =
          static_cast<char>(trial % 2 == 0 ? random() : clean[random() % clean.size()]);
      text.replace(random() % text.size(), random() % 3, random() % 3, byte);
    }
    try {
      for (const auto& [suite, p, spread] : parseShapes(text, "s.csv")) {
        if (std::min({p.m, p.n, p.k, p.batch}) < 1 || suite != printable(suite)) ++invalid;
      }
    } catch (const std::runtime_error& error) {
      ++refused;
      if (!std::string_view(error.what()).starts_with("s.csv:")) ++invalid;
    }
  }
  CHECK(invalid == 0);
  CHECK(refused > 0);
}

TEST_CASE("A shape names its operation, and may leave out what that implies", "[tools]") {
  const auto reading = [](const std::string& row, Order order = Order::columnMajor) {
    return readingOf("operation,type,layout,m,n,k,triangle,side,unit_diagonal\n" + row, {order});
  };
  CHECK(reading("gram,bf16,,64,,32,,,") == ": bf16 NT 64x64x32 gram. ");
  CHECK(reading("herk,c64,CN,,64,32,upper,,") == ": c64 CN 64x64x32 herk upper. ");
  CHECK(reading("herk,c64,,64,,32,,,") == ": c64 NC 64x64x32 herk lower. ");
  CHECK(reading("trsm,f32,NT,64,32,,,right,1") == ": f32 NT 64x32x32 trsm right lower unit. ");

  CHECK(reading("trsm,f32,TN,64,32,,,,", Order::rowMajor) ==
        ": f32 NT 32x64x64 trsm right upper. ");
  CHECK(reading("herk,c64,NC,64,,32,,,", Order::rowMajor) == ": c64 CN 64x64x32 herk upper. ");
  CHECK(reading("gemm,f32,NN,64,32,16,lower,left,0", Order::rowMajor) == ": f32 NN 32x64x16. ");

  const auto [row, why] = GENERATE(table<std::string, std::string>(
      {{"herk,f32,NT,8,8,8,,,", "c32 or c64 for herk"},
       {"herk,c32,NN,8,8,8,,,", "NC or CN for herk"},
       {"syrk,f32,NT,8,9,8,,,", "m = n"},
       {"trsm,f32,NN,8,9,9,,left,", "k = m on the left"},
       {"gemm,f32,NN,8,8,8,upper,,", "only syrk and trsm have a triangle"},
       {"symm,f32,NN,8,8,8,,,", "syrk or trsm; or herk"}}));
  INFO(reading(row));
  CHECK(reading(row).find(why) != std::string::npos);
}
