namespace railfab {}
