// The guard's view of whole lines, as pack.cu and unscale.cuh work it out, for tests and studies.
#pragma once

#include <span>

#include "kernels/f16_pair/guard.hpp"

namespace switchblas::f16_pair {

struct NotedLine {
  explicit NotedLine(std::span<const float> line, bool isPair = true) : values(line) {
    Survey survey;
    for (const float value : line) survey.add({value});
    note = noteOf(survey, static_cast<int>(line.size()), isPair);
    for (size_t k = 0; k < line.size() && survey.top > 0; ++k) {
      if (magnitudeOf(line[k]) == std::bit_cast<float>(survey.top))
        note.topAt = static_cast<int>(k);
    }
    uint32_t loss = 0;
    for (size_t k = 0; k < line.size(); ++k) loss += lossOf(packedAt(k), scaled(packedAt(k), note));
    noteLoss(note, loss, static_cast<int>(line.size()));
  }

  size_t topAt() const { return static_cast<size_t>(note.topAt); }
  float packedAt(size_t k) const {
    return note.is(LineNote::kPeeled) && k == topAt() ? 0 : values[k];
  }

  std::span<const float> values;
  LineNote note;
};

inline Verdict verdictOn(const NotedLine& row, const NotedLine& column, float sum) {
  const auto termAt = [&](size_t k) { return magnitudeOf(row.values[k] * column.values[k]); };
  Verdict verdict{row.note, column.note, sum};
  if (verdict.mayHaveCancelled())
    verdict.topTerm = __builtin_fmaxf(termAt(row.topAt()), termAt(column.topAt()));
  return verdict;
}

}  // namespace switchblas::f16_pair
