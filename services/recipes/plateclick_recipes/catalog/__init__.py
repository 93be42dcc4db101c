"""Recipe storage and its routes: CRUD, reviews, export, status and images."""
