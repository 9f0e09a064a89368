#include "video/url.hpp"

#include <random>

#include "video/fixture.hpp"

namespace framewell::test {
namespace {

TEST(Passwords, AreTakenOutOfUrls) {
  for (const auto& [url, name] : std::vector<std::pair<std::string, std::string>>{
           {"rtsp://admin:secret@cam/live", "rtsp://admin@cam/live"},
           {"RTSP://:secret@cam:554", "RTSP://@cam:554"},
           {"rtsp://admin:p@ss:w/o?r#d@10.0.0.7:554/a", "rtsp://admin@10.0.0.7:554/a"},
           {"rtsp://admin:123/456@cam/a", "rtsp://admin@cam/a"},
           {"rtsp://admin:two words@cam/a", "rtsp://admin@cam/a"},
           {"rtsp://me@example.com:secret@[::1]:554/a", "rtsp://me@example.com@[::1]:554/a"},
           {"http://u:secret@10.0.0.7/a@2x.mp4", "http://u@10.0.0.7/a@2x.mp4"},
           {"http://cam/v.cgi?user=a&pwd=s@c:r/t&rate=5", "http://cam/v.cgi?user=a&pwd=&rate=5"},
           {"http://cam/v?loginpas=x&Access_Token=y==", "http://cam/v?loginpas=&Access_Token="},
           {"rtsp://cam/user=a_password=se_cret", "rtsp://cam/user=a_password="},
           {"rtsp://cam/user=a_password=se_channel=1cret", "rtsp://cam/user=a_password="},
           {"http://cam/v?token=se_channel=1", "http://cam/v?token="},
           {"http://proxy/s?src=rtsp%3A%2F%2Fu%3As%2540t%40cam%2Fa%3Fpwd%3Dx%26n%3D1&m=2",
            "http://proxy/s?src=rtsp%3A%2F%2Fu%40cam%2Fa%3Fpwd%3D%26n%3D1&m=2"},
           {"http://proxy/s?src=rtsp%3a%2f%2fcam%3a554%2f%",
            "http://proxy/s?src=rtsp%3a%2f%2fcam%3a554%2f%"},
           {"http://proxy/s?src=rtsp://u:secret@cam/a", "http://proxy/s?src=rtsp://u@cam/a"}}) {
    EXPECT_EQ(without_passwords(url), name);
    EXPECT_EQ(video::url_name(url), name);
    EXPECT_EQ(without_passwords(name), name);
  }
}

TEST(Passwords, LeaveARecordersChannelAndStream) {
  const std::string start = "rtsp://10.0.0.7:554/user=admin_password=";
  for (const char* tail :
       {"_channel=1_stream=0.sdp", "_channel=12_stream=1.sdp?real_stream", "_channel=2",
        "_channel=1_stream=0&onvif=0.sdp", "_channel=3: refused"}) {
    for (const char* password : {"", "X", "a_b", "a&b_", "a_channel=7", "a_stream=7", "a_pw=b"}) {
      EXPECT_EQ(without_passwords(start + password + tail), start + tail) << password;
    }
  }
}

TEST(Passwords, OtherTextIsLeftAlone) {
  for (const char* text : {"", "://", "door.mp4", "a:b@c.mp4",
                           "rtsp://admin@cam:554/live?channel=1", "http://10.0.0.7:8080/a@2x.mp4",
                           "http://[::1]:80/a@b", "rtsp://cam:554/a failed; tell me@example.com",
                           "http://cam/v?pwd=: the connection was refused"}) {
    EXPECT_EQ(without_passwords(text), text);
  }
}

TEST(Passwords, AreTakenOutOfRunningText) {
  EXPECT_EQ(
      without_passwords("no 'rtsp://a:x@one/1' or http://b:y@two/?token=z here\nrtsp://c:w@3"),
      "no 'rtsp://a@one/1' or http://b@two/?token= here\nrtsp://c@3");
}

TEST(Passwords, AreTakenOutOfMistypedUrls) {
  EXPECT_EQ(video::url_name("admin:se/cret@cam/a"), "admin@cam/a");
  EXPECT_EQ(video::url_name("rtsp:/admin:secret@cam/a"), "rtsp:/admin@cam/a");
  EXPECT_EQ(video::url_name("rtsp//admin:secret@cam/a"), "rtsp//admin@cam/a");
}

TEST(Passwords, OfAnyCharactersVanish) {
  const std::string alphabet = "aZ19@:/?#&=%.[]!+";
  std::mt19937 random(1);
  for (int trial = 0; trial < 20'000; ++trial) {
    std::string password(1 + random() % 10, ' ');
    for (char& c : password) c = alphabet[random() % alphabet.size()];
    const std::string url = "rtsp://user:" + password + "@cam.example:554/live";
    ASSERT_EQ(video::url_name(url), "rtsp://user@cam.example:554/live") << url;
    ASSERT_EQ(without_passwords(url), "rtsp://user@cam.example:554/live") << url;
  }
}

TEST(Urls, AreEscapedOnlyWhereTheyHaveToBe) {
  EXPECT_EQ(video::escaped_url("RTSP://u:p@s/s#?%41@cam:554/a@b"),
            "rtsp://u:p%40s%2Fs%23%3F%41@cam:554/a@b");
  EXPECT_EQ(video::escaped_url("http://cam/my clip.mp4"), "http://cam/my%20clip.mp4");
  for (const char* url : {"http://nas:8080/v?user=me@example.com", "http://nas/a:b@example.com"}) {
    EXPECT_EQ(video::escaped_url(url), url);
  }
}

}  // namespace
}  // namespace framewell::test
