#include <framewell/pipeline_file.hpp>

#include <random>

#include "support/support.hpp"

namespace framewell::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

/// Four lines, so that what follows begins on line 5.
const std::string start = "[models]\nyolo = 'yolo.onnx'\n\n[stages.yolo]\n";

std::string message_for(const std::string& text) {
  const TempFolder folder;
  try {
    read_pipeline(folder.write("site.toml", text));
  } catch (const Error& error) {
    return std::string(error.what()).substr(std::string(error.what()).find("site.toml"));
  }
  return "accepted";
}

TEST(Mistakes, EachIsReportedWithItsLineAndItsRemedy) {
  const std::vector<std::tuple<std::string, int, std::string>> cases{
      {"confidence = 0.5", 5, "[stages.yolo] has no key 'confidence'; did you mean 'conf'?"},
      {"max_batch = 4", 5, "it goes under [models.NAME]"},
      {"version = 1", 5, "it goes above the first heading"},
      {"[stage.b]", 5, "did you mean 'stages'?"},
      {"[runtime]\ndevice = 'gpu'", 6, "device = \"gpu\": expected auto, cpu, cuda"},
      {"[runtime]\nmemory_budget = 8", 6, "with its unit"},
      {"after = 2", 5, "it goes under [clips.NAME]"},
      {"[clips.a]\nstage = 'yollo'", 6, "did you mean 'yolo'?"},
      {"[stages.b]\nmodel = 'yolo'\n[clips.a]", 7, "needs a stage"},
      {"[sources]\na = 'a.mp4'\n[clips.a]", 7, "no source has a replay buffer"},
      {"[source_defaults]\nreplay_memory = 'disk'", 6, "host, pinned, gpu"},
      {"conf = 50", 5, "conf = 50: expected a number from 0 to 1"},
      {"conf = nan", 5, "from 0 to 1"},
      {"conf = [0.5]", 5, "conf = [...]: expected a number"},
      {"top_k = 2.5", 5, "a whole number from 1 to 1024"},
      {"track = 'yes'", 5, "expected true, false, or a table"},
      {"track = { memmory = 2 }", 5, "did you mean 'memory'?"},
      {"classes = []", 5, "the list is empty"},
      {"classes = [\n'cat',\n-1]", 7, "its number from 0"},
      {"model = 7", 5, "expected text in quotes"},
      {"model = 'yollo'", 5, "there is no model 'yollo'; did you mean 'yolo'?"},
      {"[stages.b]", 5, "needs a model"},
      {"[stages.b]\nmodel = 'yolo'\nfrom = 'Yolo'", 7, "no stage 'Yolo'; did you mean 'yolo'?"},
      {"from = 'yolo'", 5, "stands above it"},
      {"from_classes = 'cat'", 4, "needs `from`"},
      {"[stages.b]\nmodel = 'yolo'\nfrom = 'yolo'\nonce_per_track = true", 5,
       "a stage that tracks"},
      {"sources = ['dor']\n[sources]\ndoor = 'a.mp4'", 5, "no source 'dor'; did you mean 'door'?"},
      {"[models.b]\nhead = 'db'", 5, "needs a path"},
      {"[models.b]\npath = 'b.onnx'\nresize = 'fit_height'", 7, "did you mean 'fit-height'?"},
      {"[models.b]\npath = \"models\\new.onnx\"", 6, "in 'single quotes'"},
      {"[models.b]\npath = \"models\\yolo.onnx\"", 6, "in 'single quotes'"},
      {"[models.b]\npath = ''", 6, "cannot be empty"},
      {"[models.b]\npath = b.onnx", 6, "\"text in quotes\""},
      {"[models.b]\npath = “b.onnx”", 6, "straight"},
      {"[sources.a]\nurl = 'rtsp://cam/1'", 6, "has no key 'url'; did you mean 'location'?"},
      {"[models.b]\nfile = 'b.onnx'", 6, "has no key 'file'; did you mean 'path'?"},
      {"[sources.a]\nloop = true", 5, "needs a location"},
      {"[sources.a]\nlocation = 'a.mp4'\nloop = 1", 7, "expected true or false"},
      {"[sources.a]\nlocation = 'a.mp4'\nlens = [-0.3]", 5, "camera"},
      {"[sources]\na = 'rstp://cam/1'", 6, "did you mean 'rtsp'?"},
      {"[[sources]]\nlocation = 'a'\naspect = 2", 5, "aspect needs a perspective"},
      {"[[sources]]\nlocation = 'a'\ncalibrated = '64x48'", 5, "calibrated needs a lens"},
      {"[[sources]]\nname = 'a'", 6, "as in [sources.door]"},
      {"[[sources]]\nlocation = 'a'\n[[sources]]\nlocation = 'a'", 7, "already on line 5"},
      {"conf = 0.5\nconf = 0.6", 6, "given twice"},
      {"\n[stages.yolo]", 6, "given twice"},
      {"conf\u00A0= 0.5", 5, "no-break space"},
      {"conf = 0.5\riou = 0.5", 5, "line ends"},
      {"```", 5, "code fence"},
      {"[模型]", 5, ""},
      {"[[[sources]]]", 5, ""},
      {"[.a]", 5, ""}};
  for (const auto& [text, line, words] : cases) {
    EXPECT_THAT(
        message_for(start + text + "\n"),
        AllOf(testing::StartsWith("site.toml:" + std::to_string(line) + ": "), HasSubstr(words)))
        << text;
  }
}

TEST(Mistakes, OfTheWholeFile) {
  EXPECT_THAT(message_for("novelty = 1\nversion = 2\n" + start),
              AllOf(HasSubstr(":2: version = 2"), HasSubstr("up to version 1; install a newer")));
  EXPECT_THAT(message_for(""), HasSubstr("has no stages"));
  EXPECT_THAT(message_for("[[stages]]\nmodel = 'a'"), HasSubstr(":1: write each of the stages"));
  EXPECT_THAT(message_for(std::string("\xFF\xFE[\0", 4)), HasSubstr("not UTF-8"));
  EXPECT_THAT(message_for(std::string((1 << 20) + 1, '\n')), HasSubstr("the limit is"));
}

TEST(Mistakes, NoneShowsAPassword) {
  for (const std::string url :
       {"rtsp://admin:QQ@cam/1", "rtsp:/admin:QQ@cam/1", "admin:Q Q@cam/1", "rtps://admin:QQ@cam",
        "http://cam/?token=Q Q", "rtsp://admin:\\Q\"Q@cam/1"}) {
    const std::string quoted = "'" + url + "'";
    const std::string source = "[[sources]]\nlocation = " + quoted + "\n";
    for (const std::string& text :
         {"model = " + quoted, "conf = " + quoted, "classes = " + quoted, "sources = " + quoted,
          quoted + " = 1", url, "[" + quoted + "]", "[stages." + quoted + "]",
          "[models.b]\npath = " + quoted, "[runtime]\ndevice = " + quoted, "[sources]\na = " + url,
          "[sources]\na = \"" + url, "[sources]\n" + quoted + " = 1",
          "[sources.a]\nlocaton = " + quoted, source + source}) {
      EXPECT_THAT(message_for(start + text), AllOf(HasSubstr("site.toml:"), Not(HasSubstr("Q"))))
          << text;
    }
  }
}

TEST(Mistakes, AnySlipOfOneKeyGivesAnErrorOrAPipeline) {
  const std::string whole = start +
                            "track = { memory = 2 }\n[[sources]]\nlocation = \"a.mp4\"\ncamera = "
                            "[[1e3, 2], [3, 4]]\ncalibrated = 64\n";
  ASSERT_EQ(message_for(whole), "accepted");
  const std::string_view keys = "[]{}=,.'\"\\#\n\r -+:_0a";
  std::mt19937 random(1);
  for (int trial = 0; trial < 400; ++trial) {
    std::string text = whole;
    text.replace(random() % text.size(), random() % 2, random() % 2, keys[random() % keys.size()]);
    EXPECT_THAT(message_for(text),
                testing::MatchesRegex("accepted|site.toml(:[0-9]+: .+| has no stages.*)"))
        << text;
  }
}

TEST(Forms, AFileIsReadAsPeopleSaveIt) {
  const TempFolder folder;
  for (const char* text :
       {"sources = ['é.mp4']\nmodels.m = 'm.onnx'\n[stages.m]\nconf = 0.5",
        "\xEF\xBB\xBFsources = [\r\n  \"é.mp4\",\r\n]\r\n \r\n[models]\r\n\tm='m.onnx' # ours "
        "\n[stages.m] \r\nconf = '0.5'\r\n\r\n"}) {
    const PipelineSpec spec = read_pipeline(folder.write("A.TOML", text)).pipeline;
    EXPECT_EQ(spec.sources.at(0).name, "é.mp4");
    EXPECT_EQ(spec.models.at("m").path, folder.path() / "m.onnx");
    EXPECT_EQ(spec.stages.at(0).request.confidence, 0.5F);
  }
}

TEST(SetOption, TakesAKeyOfTheFileAndAdvisesOnAnother) {
  ModelOptions model;
  set_option(model, "max_batch", "3");
  EXPECT_EQ(model.max_batch, 3);
  EXPECT_TRUE(fails(ErrorCode::invalid_argument, "did you mean 'max_batch'?",
                    [&] { set_option(model, "batch", "3"); }));
}

}  // namespace
}  // namespace framewell::test
