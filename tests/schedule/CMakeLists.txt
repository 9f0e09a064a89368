framewell_test(schedule SOURCES schedule_test.cpp DEPENDS schedule)
