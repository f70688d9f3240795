#include "reproduce/findings.h"

#include <gtest/gtest.h>

#include <cmath>

namespace cda {
namespace {

Quantity around(double mean) {
  return {.values = {mean - 1, mean, mean + 1}};
}

// With three seeds and a deviation of 1, tables of Student's t put the 5% limit at 2.776 √(2/3) = 2.267.
TEST(Findings, AMarginCountsOnlyPastTheTablesLimit) {
  EXPECT_EQ(is_lower("", around(0), around(2.28)).verdict, Verdict::held);
  EXPECT_EQ(is_lower("", around(0), around(2.25)).verdict, Verdict::within_noise);
  EXPECT_EQ(is_lower("", around(2.25), around(0)).verdict, Verdict::within_noise);
  EXPECT_EQ(is_lower("", around(2.28), around(0)).verdict, Verdict::failed);
}

TEST(Findings, EqualityFailsEitherWayAndNeverHolds) {
  EXPECT_EQ(are_equal("", around(0), around(3)).verdict, Verdict::failed);
  EXPECT_EQ(are_equal("", around(3), around(0)).verdict, Verdict::failed);
  EXPECT_EQ(are_equal("", around(0), around(0)).verdict, Verdict::within_noise);
}

TEST(Findings, SeedsThatAllAgreeNeedNoSpread) {
  EXPECT_EQ(is_lower("", {.values = {0, 0}}, {.values = {0, 0}}).verdict, Verdict::within_noise);
  EXPECT_EQ(is_lower("", {.values = {0, 0}}, {.values = {5, 5}}).verdict, Verdict::held);
}

TEST(Findings, OneSeedOrAMissingValueTestsNothing) {
  EXPECT_EQ(is_lower("", {.values = {0}}, {.values = {9}}).verdict, Verdict::untested);
  EXPECT_EQ(is_lower("", {.values = {0, NAN, 1}}, around(9)).verdict, Verdict::untested);
}

}  // namespace
}  // namespace cda
