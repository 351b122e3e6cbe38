#include "tools/harness/accuracy_survey.hpp"

#include <array>

#include "tools/harness/blas_library.hpp"
#include "tools/harness/fill.hpp"

namespace switchblas::harness {
namespace {

struct Data {
  std::string_view name;
  Distribution a;
  Distribution b;
};

constexpr std::array kData{Data{"normal", Distribution::normal, Distribution::normal},
                           Data{"positive", Distribution::positive, Distribution::positive},
                           Data{"wide range", Distribution::wideRange, Distribution::wideRange},
                           Data{"cancelling", Distribution::cancelling, Distribution::nearOne}};

// m = n and k. The outputs are large enough for the bf16 split to be chosen.
constexpr std::array<std::pair<int64_t, int64_t>, 6> kSizes{
    {{4096, 16}, {4096, 128}, {2048, 1024}, {2048, 8192}, {1024, 65536}, {512, 1048576}}};

}  // namespace

std::vector<SurveyRow> surveyAccuracy(const Gpu& gpu) {
  const BlasLibrary cublas(gpu, BlasLibrary::Kind::cublas);
  const BlasLibrary switchblas(gpu, BlasLibrary::Kind::switchblas);
  const int64_t inputBytes = kSizes.back().first * kSizes.back().second * sizeOf(DataType::f32);
  const DeviceBuffer a(inputBytes);
  const DeviceBuffer b(inputBytes);
  const DeviceBuffer d(kSizes.front().first * kSizes.front().first * sizeOf(DataType::f32));
  Oracle oracle(gpu);

  std::vector<SurveyRow> rows;
  for (const Data& data : kData) {
    for (const auto& [side, k] : kSizes) {
      // In TN the columns of both operands run along k, which is where the halves must cancel.
      const Problem problem{.m = side, .n = side, .k = k, .layout = Layout::tn};
      Problem native = problem;
      native.precision = Precision::native;
      const Operands operands{
          .a = {a.data(), k}, .b = {b.data(), k}, .c = {d.data(), side}, .d = {d.data(), side}};
      fill(gpu, operands.a, storedA(problem), 1, DataType::f32, data.a, 1);
      fill(gpu, operands.b, storedB(problem), 1, DataType::f32, data.b, 2);
      oracle.expect(problem, operands);

      SurveyRow& row = rows.emplace_back(SurveyRow{data.name, problem});
      row.cublas = oracle.errorOf(cublas.contender(problem));
      row.native = oracle.errorOf(switchblas.contender(native));
      row.standard = oracle.errorOf(switchblas.contender(problem));
      row.kernel = switchblas.lastChoice().kernel;
    }
  }
  return rows;
}

}  // namespace switchblas::harness
