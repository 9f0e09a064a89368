framewell_test(schedule DEPENDS schedule)
