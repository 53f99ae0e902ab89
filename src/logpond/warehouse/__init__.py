"""Where tables live, and the SQL engines that read them."""
