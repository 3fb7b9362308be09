"""What processes share: cooldowns, spending, remembered answers and jobs. Internal."""
